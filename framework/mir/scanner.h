/* A cursor in a source text, which remembers the first error. */
#ifndef GCN_MIR_SCANNER_H
#define GCN_MIR_SCANNER_H

#include <gcnpipe/diagnostic.h>

#include <string.h>

/* A part of a text, with no NUL of its own. */
typedef struct slice {
    const char *text;
    uint32_t length;
} slice;

/* For printf's "%.*s"; a message quotes no more than its start. */
#define SLICE_ARGS(part) (int)((part).length < 200 ? (part).length : 200), (part).text

/* After an error the cursor rests at the end of the source and later errors are dropped, so a
 * parser need not test every step: its loops end by themselves. */
typedef struct scanner {
    const gcn_source *source;
    gcn_arena *arena;
    const char *at;
    bool failed;
    GCN_VECTOR(gcn_diagnostic) messages;
} scanner;

static inline slice slice_between(const char *start, const char *end) {
    return (slice){start, (uint32_t)(end - start)};
}

static inline slice slice_of(const char *text) {
    return (slice){text, (uint32_t)strlen(text)};
}

static inline const char *slice_end(slice part) {
    return part.text + part.length;
}

static inline bool slice_is(slice part, const char *text) {
    return part.length == strlen(text) && memcmp(part.text, text, part.length) == 0;
}

static inline char *slice_copy(gcn_arena *arena, slice part) {
    return gcn_arena_string(arena, part.text, part.length);
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* What a register's name is made of. */
static inline bool is_name_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-' || c == '$';
}

/* What any other identifier is made of. */
static inline bool is_word_char(char c) {
    return is_name_char(c) || c == '.';
}

static inline const char *skip_spaces(const char *at) {
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static inline slice word_at(const char *at) {
    const char *end = at;
    while (is_word_char(*end))
        end++;
    return slice_between(at, end);
}

static inline slice name_at(const char *at) {
    const char *end = at;
    while (is_name_char(*end))
        end++;
    return slice_between(at, end);
}

/* What follows `prefix`, or NULL if `at` does not begin with it. */
static inline const char *after_prefix(const char *at, const char *prefix) {
    size_t length = strlen(prefix);
    return *at == *prefix && strncmp(at, prefix, length) == 0 ? at + length : NULL;
}

/* The start of the line after that of `at`, or `end`. */
const char *next_line(const char *at, const char *end);

/* What follows a quoted string, or a bracket and all up to its partner, or else one character.
 * NULL if the line ends first. */
const char *after_group(const char *at);
/* What follows the digits at `at`; NULL if there are none or they exceed 64 bits. With `hex`, they
 * may be "0x" and hexadecimal ones. */
const char *after_number(const char *at, bool hex, uint64_t *value);

void scan_fail(scanner *scan, const char *where, const char *format, ...) GCN_PRINTF(3, 4);
void scan_warn(scanner *scan, const char *where, const char *format, ...) GCN_PRINTF(3, 4);
/* Fails with "expected `what`, found ...". */
void scan_fail_expecting(scanner *scan, const char *what);

/* These stay on their line. They leave the cursor after any blanks and comments that follow. */

void scan_move(scanner *scan, const char *to);
bool scan_take(scanner *scan, char wanted);
void scan_expect(scanner *scan, char wanted);
/* Takes a decimal or hexadecimal number up to `limit`; `what` names it in messages. */
uint64_t scan_number(scanner *scan, const char *what, uint64_t limit);
/* Takes all up to the line's end, a "::", a brace or one of `stops`, outside quotes and brackets.
 */
slice scan_text(scanner *scan, const char *stops);

static inline bool scan_at_line_end(const scanner *scan) {
    return *scan->at == '\n' || *scan->at == '\0';
}

#endif
