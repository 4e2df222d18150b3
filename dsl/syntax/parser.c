/* Feeds tokens to the grammar. It decides which words are keywords, words the syntax errors, and
 * finds the place to go on from after one. */
#include "syntax/parser.h"

#include "grammar.h"
#include "support/text.h"

#include <string.h>

enum { DEEPEST_BRACES = 64, LONGEST_QUOTED_TOKEN = 40 };

static int kind_at(const parser *self, uint32_t index) {
    return index < self->tokens.count ? self->tokens.items[index].kind : TOKEN_END;
}

static bool is_keyword(int kind) {
    return kind >= TOKEN_AFTER;
}

/* Whether the next word is followed by ";", "()" or "(option:". */
static bool looks_like_call(const parser *self) {
    int following = kind_at(self, self->next + 1);
    return following == TOKEN_SEMICOLON ||
           (following == TOKEN_LEFT && (kind_at(self, self->next + 2) == TOKEN_RIGHT ||
                                        kind_at(self, self->next + 3) == TOKEN_COLON));
}

/* A word is a keyword only where the grammar can take that keyword, and no call is meant. */
static int kind_in_context(const parser *self, dsl_pstate *state) {
    int kind = kind_at(self, self->next);
    if (!is_keyword(kind))
        return kind;
    bool is_call = looks_like_call(self) && grammar_accepts(state, TOKEN_NAME);
    return !is_call && grammar_accepts(state, kind) ? kind : TOKEN_NAME;
}

static bool starts_line(const parser *self) {
    if (!self->next)
        return false;
    const token *found = &self->tokens.items[self->next];
    uint32_t gap = found[-1].extent.end;
    return memchr(self->source->text + gap, '\n', found->extent.begin - gap) != NULL;
}

static const char *describe_token(parser *self, const token *found, const char *const *expected) {
    if (found->kind == TOKEN_END)
        return "the end of the file";
    if (found->kind == TOKEN_STRING)
        return "a string";
    const char *text = make_word(self, found->extent).text;
    if (strlen(text) > LONGEST_QUOTED_TOKEN)
        return "a long word";
    nearest_name nearest = {.wanted = text};
    for (; *expected && found->kind == TOKEN_NAME; expected++)
        if ((*expected)[0] == '\'' && strchr("abcdefghijklmnopqrstuvwxyz", (*expected)[1]))
            nearest_offer(&nearest,
                          gcn_arena_string(self->arena, *expected + 1, strlen(*expected) - 2));
    return gcn_arena_format(self->arena, "'%s'%s", text, nearest_hint(&nearest, self->arena));
}

void parser_report_unexpected(parser *self, const char *const *expected) {
    const token *found = &self->tokens.items[self->next];
    gcn_location at = gcn_at(self->source, found->extent.begin);
    self->lost = true;
    self->lacks_semicolon = false;
    for (uint32_t i = 0; expected[i] && found->kind != TOKEN_INVALID; i++)
        if (strcmp(expected[i], "';'") == 0)
            self->lacks_semicolon = found->kind == TOKEN_CLOSE || starts_line(self);

    if (found->kind == TOKEN_INVALID)
        complain(self->errors, at, "%s", found->problem);
    else if (self->lacks_semicolon)
        complain(self->errors, gcn_at(self->source, found[-1].extent.end), "expected ';' here");
    else
        complain(self->errors, at, "expected %s, found %s", list_choices(self->arena, expected, ""),
                 describe_token(self, found, expected));
}

/* Moves past the ';' or the braces that end the statement, or up to the '}' that encloses it. */
static void skip_statement(parser *self, bool at_top_level) {
    for (uint32_t depth = 0;;) {
        int kind = kind_at(self, self->next);
        if (kind == TOKEN_END || (kind == TOKEN_CLOSE && !depth && !at_top_level))
            return;
        self->next++;
        depth += (kind == TOKEN_OPEN) - (kind == TOKEN_CLOSE && depth);
        int following = kind_at(self, self->next);
        bool goes_on = following == TOKEN_ELSE || following == TOKEN_KEEP;
        if (!depth && (kind == TOKEN_SEMICOLON || (kind == TOKEN_CLOSE && !goes_on)))
            return;
        if (!depth && kind == TOKEN_INVALID && starts_line(self))
            return;
    }
}

static int push_token(parser *self, dsl_pstate *state, int kind) {
    extent where = self->tokens.items[self->next].extent;
    return dsl_push_parse(state, kind, NULL, &where, self);
}

static void push_tokens(parser *self, dsl_pstate *state) {
    uint32_t depth = 0;
    while (!reporter_is_full(self->errors)) {
        int kind = kind_in_context(self, state);
        if (push_token(self, state, kind) != YYPUSH_MORE)
            return;
        if (self->lost) {
            self->lost = false;
            if (!self->lacks_semicolon)
                skip_statement(self, depth == 0);
            if (push_token(self, state, TOKEN_RESUME) != YYPUSH_MORE)
                return;
            continue;
        }
        depth += (kind == TOKEN_OPEN) - (kind == TOKEN_CLOSE);
        if (depth > DEEPEST_BRACES) {
            complain(self->errors, make_word(self, self->tokens.items[self->next].extent).at,
                     "braces may nest at most %d deep", DEEPEST_BRACES);
            return;
        }
        self->next++;
    }
}

bool parse_source(statement_list *out, reporter *errors, const gcn_source *source) {
    uint32_t errors_before = errors->errors;
    parser self = {.errors = errors, .arena = errors->arena, .source = source};
    gcn_arena *scratch = gcn_arena_create(errors->arena);
    lex_source(&self, scratch);
    dsl_pstate *state = dsl_pstate_new();
    if (state)
        push_tokens(&self, state);
    else
        complain(errors, gcn_nowhere(), "out of memory");
    dsl_pstate_delete(state);
    gcn_arena_free(scratch);
    *out = self.result;
    return errors->errors == errors_before && !reporter_is_full(errors);
}
