/* Splitting and splicing MIR text. */
#include "llvm/documents.h"

#include "support/text.h"

#include <string.h>

mir_text mir_text_split(gcn_arena *arena, const char *text) {
    mir_text split = {.ir = {text, text}};
    const char *marker = text_starts_with(text, "---") ? text : strstr(text, "\n---");
    while (marker) {
        const char *begin = marker + (*marker == '\n');
        marker = strstr(begin, "\n---");
        document found = {begin, marker ? marker + 1 : begin + strlen(begin)};
        if (text_starts_with(begin, "--- |"))
            split.ir = found;
        else
            GCN_PUSH(arena, &split.functions, found);
    }
    return split;
}

/* The next line that starts with `prefix`, or an empty one at the end. */
static document find_line(document within, const char *prefix) {
    for (const char *line = within.begin; line < within.end;) {
        const char *newline = memchr(line, '\n', (size_t)(within.end - line));
        const char *next = newline ? newline + 1 : within.end;
        if (text_starts_with(line, prefix))
            return (document){line, next};
        line = next;
    }
    return (document){within.end, within.end};
}

static size_t length_of(document part) {
    return (size_t)(part.end - part.begin);
}

bool mir_text_metadata_agrees(const mir_text *a, const mir_text *b) {
    document first = a->ir;
    document second = b->ir;
    for (;;) {
        document line = find_line(first, "  !");
        document other = find_line(second, "  !");
        if (length_of(line) != length_of(other) ||
            memcmp(line.begin, other.begin, length_of(line)) != 0)
            return false;
        if (!length_of(line))
            return true;
        first.begin = line.end;
        second.begin = other.end;
    }
}

void document_print(document whole, FILE *stream) {
    fwrite(whole.begin, 1, length_of(whole), stream);
}

void document_print_late(document function, FILE *stream) {
    document refused = find_line(function, "  scavengeFI:");
    document_print((document){function.begin, refused.begin}, stream);
    document_print((document){refused.end, function.end}, stream);
}

void document_print_stub(document function, FILE *stream) {
    fputs("---\n", stream);
    document_print(find_line(function, "name:"), stream);
    fputs("tracksRegLiveness: true\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n", stream);
}
