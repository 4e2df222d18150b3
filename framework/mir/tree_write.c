/* From a tree to YAML text, laid out byte for byte as LLVM's writer does it. */
#include "mir/tree.h"

enum { KEY_WIDTH = 16, WRAP_COLUMN = 70 };

typedef struct tree_writer {
    FILE *stream;
    text_buffer *out; /* the current line */
} tree_writer;

static size_t column(const tree_writer *writer) {
    return writer->out->length;
}

static void add_spaces(text_buffer *out, size_t count) {
    while (count--)
        text_add_char(out, ' ');
}

static void end_line(tree_writer *writer) {
    text_add_char(writer->out, '\n');
    fwrite(writer->out->bytes, 1, writer->out->length, writer->stream);
    writer->out->length = 0;
}

static bool is_plain(const char *text) {
    if (!*text || (text[0] == '-' && !is_word_char(text[1])))
        return false;
    for (; *text; text++)
        if (!is_word_char(*text) || *text == '$')
            return false;
    return true;
}

static bool needs_escapes(const char *text) {
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || (unsigned char)*text >= 0x7f)
            return true;
    return false;
}

static void write_escaped(text_buffer *out, const char *text) {
    text_add_char(out, '"');
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == 0x7f || *text == '"' || *text == '\\')
            text_format(out, "\\x%02X", (unsigned)*text);
        else
            text_add_char(out, *text);
    }
    text_add_char(out, '"');
}

static void write_scalar(text_buffer *out, const char *text, bool quoted) {
    if (!quoted && is_plain(text)) {
        text_add(out, text);
    } else if (needs_escapes(text)) {
        write_escaped(out, text);
    } else {
        text_add_char(out, '\'');
        for (; *text; text++)
            text_append(out, *text == '\'' ? "''" : text, *text == '\'' ? 2 : 1);
        text_add_char(out, '\'');
    }
}

static void write_key(text_buffer *out, const char *key) {
    write_scalar(out, key, false);
    text_add_char(out, ':');
}

static void write_flow(tree_writer *writer, const tree_node *node) {
    text_buffer *out = writer->out;
    if (node->kind == TREE_SCALAR) {
        write_scalar(out, node->text, node->quoted);
        return;
    }
    size_t start = column(writer);
    text_add(out, node->kind == TREE_MAPPING ? "{ " : "[ ");
    for (const tree_node *child = node->first; child; child = child->next) {
        if (child != node->first)
            text_add(out, ", ");
        if (column(writer) > WRAP_COLUMN) {
            end_line(writer);
            add_spaces(out, start + 2);
        }
        if (child->key) {
            write_key(out, child->key);
            text_add_char(out, ' ');
        }
        write_flow(writer, child);
    }
    text_add(out, node->kind == TREE_MAPPING ? " }" : " ]");
}

static bool fits_on_line(const tree_node *node) {
    return node->kind == TREE_SCALAR || node->flow || !node->first;
}

static void write_rest_of_line(tree_writer *writer, const tree_node *node) {
    if (node->kind != TREE_SCALAR && !node->first)
        text_add(writer->out, node->kind == TREE_MAPPING ? "{}" : "[]");
    else
        write_flow(writer, node);
    end_line(writer);
}

/* The first child may continue a line that has a sequence's dash. */
static void write_block(tree_writer *writer, const tree_node *node, size_t indent) {
    for (const tree_node *child = node->first; child; child = child->next) {
        if (child->kind == TREE_LINES) {
            fwrite(child->text, 1, child->length, writer->stream);
            continue;
        }
        add_spaces(writer->out, indent - column(writer));
        if (child->key)
            write_key(writer->out, child->key);
        else
            text_add(writer->out, "- ");

        if (child->key && (tree_is_null(child) || !fits_on_line(child))) {
            end_line(writer);
            write_block(writer, child, indent + 2);
        } else if (!fits_on_line(child)) {
            write_block(writer, child, indent + 2);
        } else {
            size_t length = child->key ? strlen(child->key) : 0;
            if (child->key)
                add_spaces(writer->out, length < KEY_WIDTH ? KEY_WIDTH - length : 1);
            write_rest_of_line(writer, child);
        }
    }
}

void tree_write(FILE *stream, const tree_node *mapping, gcn_arena *scratch) {
    tree_writer writer = {stream, &(text_buffer){.arena = scratch}};
    write_block(&writer, mapping, 0);
}
