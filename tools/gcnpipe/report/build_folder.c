/* Filling a report from all the device code under a folder. */
#include "pipeline.h"
#include "report/report.h"
#include "support/map.h"
#include "support/text.h"

#include <elf.h>
#include <errno.h>
#include <fts.h>
#include <string.h>

enum { MAX_LISTED_GLOBS = 10 };

/* An ELF file, an archive, or an offload bundle, plain or compressed. */
static bool may_hold_code(const char *path) {
    static const char *const starts[] = {ELFMAG, "!<arch>", "__CLANG_OFFLOAD_BUNDLE__", "CCOB"};
    char start[32] = "";
    FILE *file = fopen(path, "re");
    const bool is_read = file && fread(start, 1, sizeof start - 1, file);
    if (file)
        fclose(file);
    for (size_t i = 0; is_read && i < GCN_COUNT_OF(starts); i++)
        if (text_starts_with(start, starts[i]))
            return true;
    return false;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Objects come first, since they say more of where a kernel is from than a library does. */
static gcn_status list_files(word_list *out, const report *self) {
    char *roots[] = {gcn_arena_format(self->arena, "%s", self->options->input), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        return gcn_fail(self->context, gcn_nowhere(), "cannot read '%s': %s", *roots,
                        strerror(errno));
    word_list linked = {0};
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR)
            gcn_report(self->context, GCN_WARNING, gcn_nowhere(), "cannot read '%s': %s",
                       entry->fts_path, strerror(entry->fts_errno));
        if (entry->fts_info != FTS_F || !may_hold_code(entry->fts_path))
            continue;
        word_list *list = file_kind_of(entry->fts_path) == FILE_OBJECT ? out : &linked;
        GCN_PUSH(self->arena, list, gcn_arena_format(self->arena, "%s", entry->fts_path));
    }
    fts_close(walk);
    words_add_list(self->arena, out, &linked);
    return GCN_OK;
}

/* A kernel comes again in each library and program that its object has gone into. */
static void drop_copies(report *self) {
    name_map seen = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->functions.count; i++) {
        function_report *kernel = self->functions.items[i];
        const gcn_usage *usage = &kernel->usage;
        const char *key = gcn_arena_format(
            self->arena, "%s %s %d %d %u %u %u %u %u %u %u", kernel->target->name, kernel->name,
            kernel->made_by != NULL, kernel->fallback, usage->vgprs, usage->agprs, usage->sgprs,
            usage->lds, usage->scratch, usage->vgpr_spills, usage->sgpr_spills);
        if (name_map_get(&seen, key, strlen(key)))
            continue;
        name_map_put(&seen, self->arena, key, strlen(key), kernel);
        self->functions.items[kept++] = kernel;
    }
    self->functions.count = kept;
}

/* An object that is all left to LLVM has no notes, so its kernels are tried here. */
static void warn_of_unmatched_globs(const report *self) {
    const char **kernels = GCN_NEW(self->arena, const char *, self->functions.count + 1);
    for (uint32_t i = 0; i < self->functions.count; i++)
        kernels[i] = self->functions.items[i]->name;
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->globs.count && count <= MAX_LISTED_GLOBS; i++) {
        const noted_glob *glob = self->globs.items[i];
        if (glob->matches || glob_matches_any(glob->text, kernels))
            continue;
        if (count++ < MAX_LISTED_GLOBS)
            gcn_report(self->context, GCN_WARNING, gcn_nowhere(),
                       "no function in '%s' matches the pipeline's '%s'", self->options->input,
                       glob->text);
        else
            gcn_report(self->context, GCN_WARNING, gcn_nowhere(),
                       "more of its globs match nothing");
    }
}

gcn_status report_read_build(report *self) {
    const char *folder = self->options->input;
    word_list files = {0};
    uint32_t taken = 0;
    self->is_of_build = true;
    if (list_files(&files, self) != GCN_OK)
        return GCN_FAILED;
    for (uint32_t i = 0; i < files.count; i++) {
        const uint32_t first = self->functions.count;
        const char *inside = files.items[i] + strlen(folder);
        if (report_add_file(self, files.items[i], &taken) != GCN_OK)
            return GCN_FAILED;
        for (uint32_t k = first; k < self->functions.count; k++)
            self->functions.items[k]->file = inside + strspn(inside, "/");
    }
    drop_copies(self);
    if (!self->options->report.kernels.count)
        warn_of_unmatched_globs(self);
    return report_require_kernels(self, taken);
}
