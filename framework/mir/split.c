/* Finds documents and bodies by their lines alone. They are nearly all of a file, and libyaml
 * would be slow on them, lose their offsets, and refuse the stray "..." that real files have. */
#include "mir/split.h"

#include "mir/register_line.h"

static bool is_marker(const char *line, const char *marker) {
    const char *rest = after_prefix(line, marker);
    return rest && strchr(" \t\n", *rest);
}

/* Whether YAML ignores the rest of the line. */
static bool is_void(const char *at) {
    return strchr("\n#", *skip_spaces(at)) != NULL;
}

/* The first line that is neither blank nor a comment, or the end. */
static const char *first_content(slice lines) {
    const char *line = lines.text;
    while (line < slice_end(lines) && is_void(line))
        line = next_line(line, slice_end(lines));
    return line;
}

/* What follows "KEY:" at `at`, or NULL. */
static const char *after_key(const char *at, const char *key) {
    const char *rest = after_prefix(at, key);
    return rest ? after_prefix(skip_spaces(rest), ":") : NULL;
}

/* The first line from `line` on that only a function's document would have, or `end`. */
static const char *find_function_key(const char *line, const char *end) {
    while (line < end && !after_key(skip_spaces(line), "name") &&
           !after_key(skip_spaces(line), "body"))
        line = next_line(line, end);
    return line;
}

static void add_document(scanner *scan, mir_parts *parts, slice lines) {
    const char *content = first_content(lines);
    if (content == slice_end(lines))
        return;
    content = skip_spaces(content);
    if (*content != '|')
        GCN_PUSH(scan->arena, &parts->functions, lines);
    else if (parts->ir.text || parts->functions.count)
        scan_fail(scan, content, "the IR section must be the first document");
    else
        parts->ir = slice_between(next_line(content, slice_end(lines)), slice_end(lines));
}

mir_parts split_file(scanner *scan) {
    mir_parts parts = {0};
    const char *start = scan->source->text;
    const char *end = start + scan->source->length;
    const char *next_key = start;
    for (const char *line = start; line < end; line = next_line(line, end)) {
        if (line == start && after_prefix(line, "%YAML")) {
            start = next_line(line, end);
        } else if (is_marker(line, "---")) {
            add_document(scan, &parts, slice_between(start, line));
            start = is_void(line + 3) ? next_line(line, end) : line + 3;
        } else if (is_marker(line, "...")) {
            add_document(scan, &parts, slice_between(start, line));
            start = next_line(line, end);
            if (next_key < start)
                next_key = find_function_key(start, end);
            /* What follows the last function is not MIR: Triton puts its scheduling DAG there. */
            if (parts.functions.count && next_key == end)
                return parts;
        }
    }
    add_document(scan, &parts, slice_between(start, end));
    return parts;
}

static const char *end_of_body(const char *line, const char *end, size_t key_indent) {
    while (line < end && (is_void(line) || (size_t)(skip_spaces(line) - line) > key_indent))
        line = next_line(line, end);
    return line;
}

/* The lines under the first "registers:" of `yaml`, if they are all in llc's own form. */
static slice find_register_lines(slice yaml, uint32_t *count) {
    const char *end = slice_end(yaml);
    const char *line = yaml.text;
    while (line < end && !after_prefix(line, "registers:\n"))
        line = next_line(line, end);
    const char *first = line = next_line(line, end);
    for (slice entry; line < end && (entry = register_line_parse(line).text).length; ++*count)
        line = slice_end(entry);
    bool whole = line == end || (line < end && is_letter(*line));
    return whole && first < line ? slice_between(first, line) : (slice){end, 0};
}

document_parts split_document(scanner *scan, slice document) {
    document_parts parts = {0};
    const char *end = slice_end(document);
    const char *line = first_content(document);
    size_t indent = (size_t)(skip_spaces(line) - line);
    for (; line < end; line = next_line(line, end)) {
        const char *key = skip_spaces(line);
        const char *value = (size_t)(key - line) == indent ? after_key(key, "body") : NULL;
        if (!value)
            continue;
        if (*skip_spaces(value) != '|')
            scan_fail(scan, skip_spaces(value), "expected '|' after 'body:'");
        const char *body = next_line(line, end);
        parts.body = slice_between(body, end_of_body(body, end, indent));
        parts.yaml[2] = slice_between(slice_end(parts.body), end);
        break;
    }
    parts.registers = find_register_lines(slice_between(document.text, line), &parts.num_registers);
    parts.yaml[0] = slice_between(document.text, parts.registers.text);
    parts.yaml[1] = slice_between(slice_end(parts.registers), line);
    return parts;
}
