/* Splitting and splicing MIR text. */
#include "llvm/documents.h"

#include "support/text.h"

#include <stdlib.h>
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

static void document_print(document whole, FILE *stream) {
    fwrite(whole.begin, 1, length_of(whole), stream);
}

static document find_text(document within, const char *text) {
    const char *found = memmem(within.begin, length_of(within), text, strlen(text));
    return found ? (document){found, found + strlen(text)} : (document){within.end, within.end};
}

/* The line that has `text` in it, or an empty one at the end. */
static document line_with(document within, const char *text) {
    document line = find_text(within, text);
    if (!length_of(line))
        return line;
    while (line.begin > within.begin && line.begin[-1] != '\n')
        line.begin--;
    line.end = find_text((document){line.end, within.end}, "\n").end;
    return line;
}

static unsigned long number_after(document within, const char *text) {
    return strtoul(find_text(within, text).end, NULL, 10);
}

/* The first global that a line names, as it is spelled and without its `@`. */
static document global_in(document line) {
    const char *name = find_text(line, "@").end;
    if (*name == '"')
        return (document){name, find_text((document){name + 1, line.end}, "\"").end};
    return (document){name, name + strcspn(name, " (,)\n")};
}

static bool mentions(document text, document global) {
    while (length_of(text = (document){find_text(text, "@").begin, text.end})) {
        document found = global_in(text);
        if (length_of(found) == length_of(global) &&
            memcmp(found.begin, global.begin, length_of(global)) == 0)
            return true;
        text.begin = found.end;
    }
    return false;
}

static bool uses_dynamic_lds(document body, document globals) {
    for (document line; length_of(line = line_with(globals, "addrspace(3) global [0 x"));
         globals.begin = line.end)
        if (mentions(body, global_in(line)))
            return true;
    return false;
}

/* MIR forgets that a kernel uses dynamic LDS, and its hidden argument for the size would go from
 * the metadata. llc takes a variable of this name as a sign of it. */
static void mark_dynamic_lds(document kernel, document globals, gcn_arena *arena, FILE *stream) {
    document name = global_in(kernel);
    const int quotes = *name.begin == '"';
    const char *mark = gcn_arena_format(arena, "llvm.amdgcn.%.*s.dynlds",
                                        (int)length_of(name) - 2 * quotes, name.begin + quotes);
    if (uses_dynamic_lds(kernel, globals) && !length_of(find_text(globals, mark)))
        fprintf(stream, "  @\"%s\" = external addrspace(3) global [0 x i8]\n", mark);
}

void document_print_ir(document ir, gcn_arena *arena, FILE *stream) {
    document rest = {find_line(ir, "  define ").begin, ir.end};
    const document globals = {ir.begin, rest.begin};
    const bool may_need_marks = length_of(find_text(globals, "addrspace(3) global [0 x"));
    document_print(globals, stream);
    for (document left = rest, head;
         may_need_marks && length_of(head = find_line(left, "  define "));) {
        left.begin = find_line((document){head.end, left.end}, "  }").end;
        if (length_of(find_text(head, " amdgpu_kernel ")))
            mark_dynamic_lds((document){head.begin, left.begin}, globals, arena, stream);
    }
    document_print(rest, stream);
}

/* llc cannot read these annotations back. They only relax a fence, so it is safe without them. */
void document_print_function(document function, FILE *stream) {
    for (document mark; length_of(mark = find_text(function, " mmra !"));) {
        const bool follows_operand = mark.begin[-1] == ',';
        document_print((document){function.begin, mark.begin - follows_operand}, stream);
        function.begin = mark.end + strspn(mark.end, "0123456789");
        function.begin += !follows_operand && *function.begin == ',';
    }
    document_print(function, stream);
}

/* llc prints this key with the object's id, and reads it as a position in the list. The two differ
 * once an object has been deleted. */
static void print_scavenging_slot(document function, document key, FILE *stream) {
    const unsigned long id = number_after(key, "%stack.");
    document objects = {find_line(function, "stack:").end, key.begin};
    for (uint32_t position = 0; length_of(objects); position++) {
        document object = find_line(objects, "  - { id: ");
        if (length_of(object) && number_after(object, "id: ") == id) {
            fprintf(stream, "  scavengeFI: '%%stack.%u'\n", position);
            return;
        }
        objects.begin = object.end;
    }
}

static const char long_branch_mark[] = "S_GETPC_B64 post-instr-symbol";

bool document_has_long_branch(document function) {
    return length_of(find_text(function, long_branch_mark));
}

/* The symbols of a long branch do not survive in MIR, so it becomes a plain one for llc to lengthen
 * again. It stands in a block of its own, whose one successor it goes to. */
static void print_with_short_branches(document rest, FILE *stream) {
    for (document first; length_of(first = line_with(rest, long_branch_mark));) {
        document successors = {first.begin, first.begin};
        while (successors.begin > rest.begin && !text_starts_with(successors.begin, "successors:"))
            successors.begin--;
        document last = line_with((document){first.end, rest.end}, "S_SETPC_B64");
        document place = {find_text(last, ", debug-location").begin, last.end};
        document_print_function((document){rest.begin, first.begin}, stream);
        fprintf(stream, "    S_BRANCH %%bb.%lu%s", number_after(successors, "%bb."),
                length_of(place) ? "" : "\n");
        document_print(place, stream);
        rest.begin = last.end;
    }
    document_print_function(rest, stream);
}

void document_print_late(document function, FILE *stream) {
    document key = find_line(function, "  scavengeFI:");
    if (length_of(find_text(key, "%stack."))) {
        document_print((document){function.begin, key.begin}, stream);
        print_scavenging_slot(function, key, stream);
        function.begin = key.end;
    }
    print_with_short_branches(function, stream);
}

void document_print_stub(document function, FILE *stream) {
    fputs("---\n", stream);
    document_print(find_line(function, "name:"), stream);
    fputs("tracksRegLiveness: true\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n", stream);
}

const char *ir_unquoted(gcn_arena *arena, const char *text) {
    if (*text != '"')
        return text;
    text_buffer plain = {.arena = arena};
    for (text++; *text && *text != '"'; text++) {
        char character = *text;
        if (text_starts_with(text, "\\\\")) {
            text++;
        } else if (*text == '\\' && text[1] && text[2]) {
            character = (char)strtoul((char[]){text[1], text[2], 0}, NULL, 16);
            text += 2;
        }
        text_add_char(&plain, character);
    }
    return text_string(&plain);
}
