/* Comparing a text with the lines that a section expects of it. */
#include "test/lines.h"

#include <string.h>

enum { LINES_SHOWN = 12, LINES_BEFORE = 3 };

static const char wildcard[] = "...";
static const char negation[] = "not:";

typedef struct line {
    const char *text; /* trimmed, with one space for each run of blanks */
    uint32_t offset;  /* of its first character */
} line;

typedef GCN_VECTOR(line) line_list;

typedef struct comparison {
    const gcn_source *source;
    const char *what;
    line_list wanted, found;
    text_buffer *report;
} comparison;

static line_list split(gcn_arena *arena, const char *text, size_t begin, size_t end) {
    line_list lines = {0};
    char *out = GCN_NEW(arena, char, end - begin + 1);
    for (size_t i = begin; i < end; i++) {
        i += strspn(text + i, " \t");
        GCN_PUSH(arena, &lines, (line){out, (uint32_t)i});
        while (i < end && text[i] != '\n') {
            size_t blanks = strspn(text + i, " \t");
            i += blanks;
            if (!blanks)
                *out++ = text[i++];
            else if (i < end && text[i] != '\n')
                *out++ = ' ';
        }
        out++;
    }
    return lines;
}

static bool is_comment(const char *text) {
    return !*text || *text == '\n' || *text == '#';
}

bool lines_are_given(const gcn_source *source, const section *expected) {
    for (size_t i = expected->begin; i < expected->end; i += strcspn(source->text + i, "\n") + 1)
        if (!is_comment(source->text + i + strspn(source->text + i, " \t")))
            return true;
    return false;
}

static bool is_word_part(char character) {
    return character == '_' || (character >= '0' && character <= '9') ||
           ((character | ' ') >= 'a' && (character | ' ') <= 'z');
}

/* The end of the first place where a line has the part, or NULL. "v1" is not found in "v10", unless
 * a wildcard stands on that side. */
static const char *find_part(const char *from, const char *part, size_t length, bool is_first,
                             bool is_last) {
    const size_t available = strlen(from);
    for (const char *at = from; (at = memmem(at, available - (size_t)(at - from), part, length));
         at++) {
        bool starts = !is_first || at == from || !is_word_part(*part) || !is_word_part(at[-1]);
        bool ends = !is_last || !is_word_part(part[length - 1]) || !is_word_part(at[length]);
        if (starts && ends)
            return at + length;
    }
    return NULL;
}

static bool line_has(const char *text, const char *pattern) {
    for (bool is_first = true; text; is_first = false) {
        const char *gap = strstr(pattern, wildcard);
        size_t length = gap ? (size_t)(gap - pattern) : strlen(pattern);
        if (length)
            text = find_part(text, pattern, length, is_first, !gap);
        if (!gap)
            break;
        pattern = gap + strlen(wildcard);
    }
    return text != NULL;
}

static uint32_t find_line(const comparison *self, const char *pattern, uint32_t from, uint32_t to) {
    while (from < to && !line_has(self->found.items[from].text, pattern))
        from++;
    return from;
}

/* The difference */

static void complain_at(const comparison *self, const line *wanted, const char *message) {
    gcn_diagnostic difference = {GCN_ERROR, gcn_at(self->source, wanted->offset), message};
    text_add(self->report, gcn_diagnostic_format(self->report->arena, &difference, false));
}

static void show_lines(const comparison *self, uint32_t marked) {
    uint32_t first = marked > LINES_BEFORE ? marked - LINES_BEFORE : 0;
    for (uint32_t i = first; i < self->found.count && i < first + LINES_SHOWN; i++)
        text_format(self->report, "%c%6u | %s\n", i == marked ? '>' : ' ', i + 1,
                    self->found.items[i].text);
}

static uint32_t shared_words(const char *text, const char *pattern) {
    uint32_t shared = 0;
    for (size_t length; *pattern; pattern += length + strspn(pattern + length, " ,.")) {
        length = strcspn(pattern, " ,.");
        shared += memmem(text, strlen(text), pattern, length) ? (uint32_t)length : 0;
    }
    return shared;
}

static void report_missing(const comparison *self, const line *wanted, uint32_t from) {
    gcn_arena *arena = self->report->arena;
    uint32_t earlier = find_line(self, wanted->text, 0, from);
    uint32_t nearest = from, most = 0;
    for (uint32_t i = from; i < self->found.count; i++) {
        uint32_t shared = shared_words(self->found.items[i].text, wanted->text);
        nearest = shared > most ? i : nearest;
        most = shared > most ? shared : most;
    }
    complain_at(self, wanted,
                earlier < from
                    ? gcn_arena_format(arena, "this is in the %s, but before what precedes it here",
                                       self->what)
                    : gcn_arena_format(arena, "this is not in the %s%s", self->what,
                                       most ? "; the nearest line is marked" : ""));
    show_lines(self, earlier < from ? earlier : nearest);
}

/* Checks the `not:` lines from `first` to `last` against the lines from `from` to `to`. */
static bool none_occurs(const comparison *self, uint32_t first, uint32_t last, uint32_t from,
                        uint32_t to) {
    for (const line *wanted = self->wanted.items + first; first < last; first++, wanted++) {
        if (is_comment(wanted->text))
            continue;
        const char *pattern = wanted->text + strlen(negation);
        uint32_t found = find_line(self, pattern + (*pattern == ' '), from, to);
        if (found == to)
            continue;
        complain_at(self, wanted,
                    gcn_arena_format(self->report->arena, "this is in the %s", self->what));
        show_lines(self, found);
        return false;
    }
    return true;
}

bool lines_match(const gcn_source *source, const section *expected, const char *text,
                 const char *what, text_buffer *report) {
    gcn_arena *arena = report->arena;
    comparison self = {source, what, split(arena, source->text, expected->begin, expected->end),
                       split(arena, text, 0, strlen(text)), report};
    uint32_t from = 0, first_negation = 0;
    for (uint32_t i = 0; i < self.wanted.count; i++) {
        const line *wanted = &self.wanted.items[i];
        if (is_comment(wanted->text) || text_starts_with(wanted->text, negation))
            continue;
        uint32_t found = find_line(&self, wanted->text, from, self.found.count);
        if (found == self.found.count) {
            report_missing(&self, wanted, from);
            return false;
        }
        if (!none_occurs(&self, first_negation, i, from, found))
            return false;
        from = found + 1;
        first_negation = i + 1;
    }
    return !self.wanted.count ||
           none_occurs(&self, first_negation, self.wanted.count, from, self.found.count);
}
