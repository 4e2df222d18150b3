/* The lexical level of MIR: blanks, comments, numbers, quotes and brackets. */
#include "mir/scanner.h"

#include "support/text.h"

#include <inttypes.h>

const char *next_line(const char *at, const char *end) {
    const char *newline = at < end ? memchr(at, '\n', (size_t)(end - at)) : NULL;
    return newline ? newline + 1 : end;
}

static const char *after_quoted(const char *at) {
    const char *close = strpbrk(at + 1, *at == '"' ? "\"\n" : "`\n");
    return close && *close == *at ? close + 1 : NULL;
}

const char *after_group(const char *at) {
    uint32_t depth = 0;
    do {
        if (*at == '\n' || *at == '\0')
            return NULL;
        if (*at == '"' || *at == '`') {
            at = after_quoted(at);
            continue;
        }
        if (*at == '(' || *at == '<' || *at == '{')
            depth++;
        else if (depth && (*at == ')' || *at == '>' || *at == '}'))
            depth--;
        at++;
    } while (at && depth);
    return at;
}

static uint32_t digit_value(char c) {
    if (is_digit(c))
        return (uint32_t)(c - '0');
    return is_letter(c) ? (uint32_t)((c | 0x20) - 'a' + 10) : UINT32_MAX;
}

const char *after_number(const char *at, bool hex, uint64_t *value) {
    uint32_t base = 10;
    if (hex && at[0] == '0' && (at[1] | 0x20) == 'x') {
        base = 16;
        at += 2;
    }
    const char *start = at;
    uint64_t sum = 0;
    for (; digit_value(*at) < base; at++)
        if (__builtin_mul_overflow(sum, base, &sum) ||
            __builtin_add_overflow(sum, digit_value(*at), &sum))
            return NULL;
    *value = sum;
    return at == start ? NULL : at;
}

GCN_PRINTF(4, 0)
static void record(scanner *scan, gcn_severity severity, const char *where, const char *format,
                   va_list arguments) {
    if (scan->failed)
        return;
    text_buffer message = {.arena = scan->arena};
    text_vformat(&message, format, arguments);
    gcn_location location = gcn_at(scan->source, (uint32_t)(where - scan->source->text));
    GCN_PUSH(scan->arena, &scan->messages,
             (gcn_diagnostic){severity, location, text_string(&message)});
}

void scan_fail(scanner *scan, const char *where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(scan, GCN_ERROR, where, format, arguments);
    va_end(arguments);
    scan->failed = true;
    scan->at = scan->source->text + scan->source->length;
}

void scan_warn(scanner *scan, const char *where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(scan, GCN_WARNING, where, format, arguments);
    va_end(arguments);
}

void scan_fail_expecting(scanner *scan, const char *what) {
    if (scan_at_line_end(scan)) {
        scan_fail(scan, scan->at, "expected %s before the end of the line", what);
        return;
    }
    slice found = {scan->at, 1 + (uint32_t)strcspn(scan->at + 1, " \t\n,")};
    scan_fail(scan, scan->at, "expected %s, found '%.*s'", what, SLICE_ARGS(found));
}

static const char *after_block_comment(scanner *scan, const char *start) {
    for (const char *at = start + 2; *at && *at != '\n'; at++)
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
    scan_fail(scan, start, "this comment is not closed on its line");
    return scan->at;
}

void scan_move(scanner *scan, const char *to) {
    if (scan->failed)
        return;
    to = skip_spaces(to);
    while (to[0] == '/' && to[1] == '*')
        to = skip_spaces(after_block_comment(scan, to));
    scan->at = *to == ';' ? strchrnul(to, '\n') : to;
}

bool scan_take(scanner *scan, char wanted) {
    if (*scan->at != wanted)
        return false;
    scan_move(scan, scan->at + 1);
    return true;
}

void scan_expect(scanner *scan, char wanted) {
    if (!scan_take(scan, wanted))
        scan_fail_expecting(scan, (char[]){'\'', wanted, '\'', '\0'});
}

uint64_t scan_number(scanner *scan, const char *what, uint64_t limit) {
    uint64_t value = 0;
    const char *end = after_number(scan->at, true, &value);
    if (end && value <= limit) {
        scan_move(scan, end);
        return value;
    }
    if (is_digit(*scan->at))
        scan_fail(scan, scan->at, "%s must be at most %" PRIu64, what, limit);
    else
        scan_fail_expecting(scan, what);
    return 0;
}

static bool ends_text(const char *at, const char *stops) {
    if (at[0] == '{')
        return at[-1] != '!';
    return strchr("\n;}", at[0]) || strchr(stops, at[0]) || (at[0] == ':' && at[1] == ':') ||
           (at[0] == '/' && at[1] == '*');
}

slice scan_text(scanner *scan, const char *stops) {
    const char *start = scan->at;
    const char *end = start;
    for (const char *at = start; !ends_text(at, stops); at = skip_spaces(end)) {
        end = after_group(at);
        if (!end) {
            scan_fail(scan, at, "this '%c' is not closed on its line", *at);
            return (slice){start, 0};
        }
    }
    scan_move(scan, end);
    return slice_between(start, end);
}
