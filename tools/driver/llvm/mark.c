#include "llvm/mark.h"

#include "executor/loader/device_elf.h"
#include "support/text.h"

#include <gcnpipe/host.h>

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char section_name[] = ".comment";

/* The first such section after `section`, or with NULL of all. */
static Elf_Scn *next_comments(Elf *elf, Elf_Scn *section) {
    size_t names = 0;
    while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section))) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && strcmp(name, section_name) == 0)
            return section;
    }
    return NULL;
}

/* LLVM's assembler leaves the escapes of an .ident in, as in a compile with -save-temps. */
static const char *unescaped(char *note) {
    char *end = note;
    const bool is_escaped = text_starts_with(note, "{\\\"");
    for (const char *at = note; *at; at++) {
        at += is_escaped && *at == '\\' && at[1];
        *end++ = *at;
    }
    *end = '\0';
    return note;
}

static word_list find_in_comments(gcn_arena *arena, Elf *elf, const char *start) {
    word_list found = {0};
    for (Elf_Scn *section = NULL; (section = next_comments(elf, section));) {
        const Elf_Data *data = elf_rawdata(section, NULL);
        const char *text = data ? data->d_buf : NULL;
        for (size_t at = 0, length; text && at < data->d_size; at += length + 1) {
            length = strnlen(text + at, data->d_size - at);
            if (length > strlen(start) && memcmp(text + at, start, strlen(start)) == 0)
                GCN_PUSH(arena, &found,
                         unescaped(gcn_arena_string(arena, text + at + strlen(start),
                                                    length - strlen(start))));
        }
    }
    return found;
}

word_list mark_notes(gcn_arena *arena, blob code, const char *prefix) {
    word_list notes = {0};
    if (!device_elf_has_header(code.bytes, code.length))
        return notes;
    device_elf file;
    if (!device_elf_open(&file, arena, code.bytes, code.length))
        notes = find_in_comments(arena, file.elf, prefix);
    device_elf_close(&file);
    return notes;
}

const char *mark_find(gcn_arena *arena, blob code) {
    static const char directive[] = ".ident\t\"";
    if (!device_elf_has_header(code.bytes, code.length)) {
        const char *line = strstr(code.bytes, ".ident\t\"gcnpipe ");
        const char *text = line ? line + strlen(directive) : NULL;
        return text ? gcn_arena_string(arena, text, strcspn(text, "\"\n")) : NULL;
    }
    /* A link mixes it up with the notes on kernels. */
    const word_list lines = mark_notes(arena, code, "gcnpipe ");
    for (uint32_t i = 0; i < lines.count; i++)
        if (isdigit((unsigned char)*lines.items[i]))
            return gcn_arena_format(arena, "gcnpipe %s", lines.items[i]);
    return NULL;
}

/* libelf borrows the string until it writes the file. */
static bool append_string(Elf_Scn *section, const char *string) {
    Elf_Data *data = elf_newdata(section);
    if (data) {
        data->d_buf = (char *)string;
        data->d_size = strlen(string) + 1;
        data->d_align = 1;
    }
    return data != NULL;
}

/* An object from IR without `llvm.ident` has none. */
static Elf_Scn *create_comments(Elf *elf) {
    size_t index = 0;
    GElf_Shdr names_header;
    Elf_Scn *names = elf_getshdrstrndx(elf, &index) ? NULL : elf_getscn(elf, index);
    if (!gelf_getshdr(names, &names_header) || !append_string(names, section_name))
        return NULL;
    Elf_Scn *section = elf_newscn(elf);
    GElf_Shdr header = {.sh_name = names_header.sh_size,
                        .sh_type = SHT_PROGBITS,
                        .sh_flags = SHF_MERGE | SHF_STRINGS,
                        .sh_addralign = 1,
                        .sh_entsize = 1};
    return gelf_update_shdr(section, &header) ? section : NULL;
}

static bool add_to_object(int file, const word_list *lines) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_RDWR, NULL);
    Elf_Scn *section = next_comments(elf, NULL);
    section = section ? section : create_comments(elf);
    bool is_done = section != NULL;
    for (uint32_t i = 0; is_done && i < lines->count; i++)
        is_done = append_string(section, lines->items[i]);
    is_done = is_done && elf_update(elf, ELF_C_WRITE) >= 0;
    elf_end(elf);
    return is_done;
}

static bool add_to_assembly(int file, gcn_arena *arena, const word_list *lines) {
    text_buffer text = {.arena = arena};
    for (uint32_t i = 0; i < lines->count; i++) {
        text_add(&text, "\t.ident\t\"");
        for (const char *at = lines->items[i]; *at; at++)
            text_format(&text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
        text_add(&text, "\"\n");
    }
    return write(file, text.bytes, text.length) == (ssize_t)text.length;
}

gcn_status mark_add(gcn_context *context, gcn_arena *arena, const char *path, bool is_assembly,
                    const word_list *notes) {
    word_list lines = {0};
    GCN_PUSH(arena, &lines, gcn_arena_format(arena, "gcnpipe %s", gcn_version()));
    words_add_list(arena, &lines, notes);
    const int file = open(path, O_RDWR | O_CLOEXEC | (is_assembly ? O_APPEND : 0));
    const bool is_done = file >= 0 && (is_assembly ? add_to_assembly(file, arena, &lines)
                                                   : add_to_object(file, &lines));
    const char *problem = file < 0 || is_assembly ? strerror(errno) : elf_errmsg(-1);
    if (file >= 0)
        close(file);
    return is_done ? GCN_OK
                   : gcn_fail(context, gcn_nowhere(), "cannot write '%s': %s", path, problem);
}
