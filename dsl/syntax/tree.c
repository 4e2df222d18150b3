/* Constructors of the syntax tree. */
#include "support/text.h"
#include "syntax/parser.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { HIGHEST_EXPRESSION = 256 };

/* A backslash escapes a quote or a backslash; any other stays, as a glob may need it. */
static const char *unquote(gcn_arena *arena, const char *text, size_t length) {
    char *plain = GCN_NEW(arena, char, length);
    char *out = plain;
    for (size_t i = 1; i + 1 < length; i++) {
        if (text[i] == '\\' && (text[i + 1] == '"' || text[i + 1] == '\\'))
            i++;
        *out++ = text[i];
    }
    return plain;
}

word make_word(parser *self, extent where) {
    const char *text = self->source->text + where.begin;
    size_t length = where.end - where.begin;
    bool quoted = *text == '"';
    return (word){quoted ? unquote(self->arena, text, length)
                         : gcn_arena_string(self->arena, text, length),
                  gcn_at(self->source, where.begin), quoted};
}

expr *make_expr(parser *self, extent where, expr shape) {
    shape.at = gcn_at(self->source, where.begin);
    shape.end = where.end;
    for (uint32_t i = 0; i < shape.operands.count; i++)
        if (shape.operands.items[i]->height >= shape.height)
            shape.height = shape.operands.items[i]->height + 1;
    if (shape.height == HIGHEST_EXPRESSION + 1)
        complain(self->errors, shape.at, "an expression may nest at most %d operators deep",
                 HIGHEST_EXPRESSION);
    return gcn_arena_copy(self->arena, &shape, 1, sizeof shape);
}

static double read_fraction(const char *text) {
    double digits = 0;
    double scale = 1;
    bool after_point = false;
    for (; *text; text++) {
        if (*text == '.') {
            after_point = true;
            continue;
        }
        digits = digits * 10 + (*text - '0');
        scale *= after_point ? 10 : 1;
    }
    return digits / scale;
}

expr *make_number(parser *self, extent where) {
    word digits = make_word(self, where);
    datum number = {.type = TYPE_INT};
    errno = 0;
    if (strchr(digits.text, '.'))
        number = (datum){.type = TYPE_REAL, .real = read_fraction(digits.text)};
    else if (strpbrk(digits.text, "xX"))
        number.integer = (int64_t)strtoull(digits.text, NULL, 16);
    else
        number.integer = strtoll(digits.text, NULL, 10);
    if (errno == ERANGE)
        complain(self->errors, digits.at, "this number does not fit in 64 bits");
    return make_expr(self, where, (expr){.kind = EXPR_LITERAL, .value = number});
}

expr *make_operation(parser *self, extent where, expr_kind kind, expr *left, expr *right) {
    uint32_t count = right ? 2 : 1;
    expr *both[] = {left, right};
    expr_list operands = {gcn_arena_copy(self->arena, both, count, sizeof *both), count, count};
    return make_expr(self, where, (expr){.kind = kind, .operands = operands});
}

statement *make_statement(parser *self, extent where, statement shape) {
    shape.at = gcn_at(self->source, where.begin);
    return gcn_arena_copy(self->arena, &shape, 1, sizeof shape);
}

word_list add_word(parser *self, word_list list, word item) {
    GCN_PUSH(self->arena, &list, item);
    return list;
}

expr_list add_expr(parser *self, expr_list list, expr *item) {
    GCN_PUSH(self->arena, &list, item);
    return list;
}

argument_list add_argument(parser *self, argument_list list, word name, expr *given) {
    GCN_PUSH(self->arena, &list, (argument){name, given});
    return list;
}

statement_list add_statement(parser *self, statement_list list, statement *item) {
    GCN_PUSH(self->arena, &list, item);
    return list;
}

const char *expr_text(const expr *node, gcn_arena *arena) {
    const char *text = node->at.source->text;
    text_buffer line = {.arena = arena};
    for (uint32_t i = node->at.offset; i < node->end; i++) {
        if (text[i] == '\n') {
            i += (uint32_t)strspn(text + i + 1, " \t\n");
            text_add_char(&line, ' ');
        } else {
            text_add_char(&line, text[i]);
        }
    }
    return text_string(&line);
}
