/* From YAML text to a tree, by libyaml's events, with each node's exact place in the source. */
#include "mir/tree.h"

#include <yaml.h>

enum { TAB_WIDTH = 8 };

typedef struct tree_reader {
    scanner *scan;
    slice lines;
    tree_node *mapping;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */

    /* The last place looked up, since libyaml counts lines and characters, not bytes. */
    const char *at;
    size_t line, column;
    bool in_indent;
} tree_reader;

/* YAML forbids tabs in indentation, so libyaml is given spaces for them. */
static slice expand_tabs(gcn_arena *arena, slice lines) {
    if (!memchr(lines.text, '\t', lines.length))
        return lines;
    text_buffer out = {.arena = arena};
    for (const char *at = lines.text, *end = slice_end(lines); at < end;) {
        for (; at < end && (*at == ' ' || *at == '\t'); at++)
            text_append(&out, "        ", *at == '\t' ? TAB_WIDTH : 1);
        const char *next = next_line(at, end);
        text_append(&out, at, (size_t)(next - at));
        at = next;
    }
    return (slice){text_string(&out), (uint32_t)out.length};
}

static const char *place_of(tree_reader *reader, yaml_mark_t mark) {
    const char *end = slice_end(reader->lines);
    for (; reader->line < mark.line && reader->at < end; reader->line++) {
        reader->at = next_line(reader->at, end);
        reader->column = 0;
        reader->in_indent = true;
    }
    while (reader->column < mark.column && reader->at < end && *reader->at != '\n') {
        reader->in_indent &= *reader->at == ' ' || *reader->at == '\t';
        reader->column += reader->in_indent && *reader->at == '\t' ? TAB_WIDTH : 1;
        do
            reader->at++;
        while (reader->at < end && (*reader->at & 0xc0) == 0x80);
    }
    return reader->at;
}

static void fail_syntax(tree_reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    const char *where = place_of(reader, parser->problem_mark);
    if (parser->error == YAML_READER_ERROR && parser->problem_offset < reader->lines.length)
        where = reader->lines.text + parser->problem_offset;
    scan_fail(reader->scan, where, "bad YAML: %s%s%s",
              parser->problem ? parser->problem : "out of memory", parser->context ? " " : "",
              parser->context ? parser->context : "");
}

/* Moves to the next event and returns its type; YAML_NO_EVENT after any error. */
static yaml_event_type_t advance(tree_reader *reader) {
    yaml_event_delete(&reader->event);
    if (!reader->scan->failed && !yaml_parser_parse(&reader->parser, &reader->event))
        fail_syntax(reader);
    return reader->event.type;
}

static const char *scalar_text(const tree_reader *reader) {
    return gcn_arena_string(reader->scan->arena, (const char *)reader->event.data.scalar.value,
                            reader->event.data.scalar.length);
}

static tree_node *read_node(tree_reader *reader, const char *key, uint32_t depth);

static void read_entries(tree_reader *reader, tree_node *mapping, uint32_t depth) {
    for (uint32_t count = 0; advance(reader) && reader->event.type != YAML_MAPPING_END_EVENT;) {
        const char *where = place_of(reader, reader->event.start_mark);
        if (reader->event.type != YAML_SCALAR_EVENT) {
            scan_fail(reader->scan, where, "a key must be a word");
            return;
        }
        const char *key = scalar_text(reader);
        if (tree_find(mapping, key))
            scan_fail(reader->scan, where, "the key '%s' is given twice", key);
        if (++count > TREE_KEY_LIMIT)
            scan_fail(reader->scan, where, "more than %d keys in one mapping", TREE_KEY_LIMIT);
        if (advance(reader))
            tree_add(mapping, read_node(reader, key, depth));
    }
}

static tree_node *read_node(tree_reader *reader, const char *key, uint32_t depth) {
    const yaml_event_t *event = &reader->event;
    const char *where = place_of(reader, event->start_mark);
    tree_node *node = tree_new(reader->scan->arena, TREE_SCALAR, key);
    node->offset = (uint32_t)(where - reader->scan->source->text);
    if (depth > TREE_DEPTH_LIMIT) {
        scan_fail(reader->scan, where, "YAML is nested more than %d deep", TREE_DEPTH_LIMIT);
    } else if (event->type == YAML_SCALAR_EVENT) {
        node->text = scalar_text(reader);
        node->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        node->kind = TREE_MAPPING;
        node->flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        read_entries(reader, node, depth + 1);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = TREE_SEQUENCE;
        node->flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        while (advance(reader) && event->type != YAML_SEQUENCE_END_EVENT)
            tree_add(node, read_node(reader, NULL, depth + 1));
    } else {
        scan_fail(reader->scan, where, "MIR has no YAML aliases");
    }
    return node;
}

static gcn_status read_stream(void *data) {
    tree_reader *reader = data;
    while (advance(reader) && reader->event.type != YAML_STREAM_END_EVENT) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_MAPPING_START_EVENT)
            read_entries(reader, reader->mapping, 1);
        else if (type == YAML_SCALAR_EVENT || type == YAML_SEQUENCE_START_EVENT ||
                 type == YAML_ALIAS_EVENT)
            scan_fail(reader->scan, place_of(reader, reader->event.start_mark),
                      "expected the keys of a machine function, such as 'name:' and 'body:'");
    }
    return GCN_OK;
}

void tree_read(scanner *scan, slice lines, tree_node *mapping) {
    tree_reader reader = {
        .scan = scan, .lines = lines, .mapping = mapping, .at = lines.text, .in_indent = true};
    slice input = expand_tabs(scan->arena, lines);
    bool exhausted = !yaml_parser_initialize(&reader.parser);
    if (!exhausted) {
        yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
        yaml_parser_set_input_string(&reader.parser, (const unsigned char *)input.text,
                                     input.length);
        gcn_memory_guard(read_stream, &reader, &exhausted);
        yaml_event_delete(&reader.event);
        yaml_parser_delete(&reader.parser);
    }
    if (exhausted)
        scan_fail(scan, lines.text, "out of memory");
}
