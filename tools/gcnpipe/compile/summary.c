/* What is printed when a compilation is done: the table of kernels, and the times. */
#include "compile/compilation.h"

#include <string.h>

enum { COLUMNS = 6, MAX_ROWS = 40, MAX_NAME_WIDTH = 60 };

static const char *const headings[COLUMNS] = {"waves", "VGPRs",       "AGPRs",
                                              "SGPRs", "VGPR spills", "SGPR spills"};
enum { WAVES_COLUMN = 0, AGPR_COLUMN = 2 };

typedef struct table {
    const compilation *job;
    bool compares, colour;
    int name_width;
} table;

static uint32_t figure(const gcn_usage *usage, int column) {
    const uint32_t figures[COLUMNS] = {
        usage->occupancy.waves.max, usage->vgprs,      usage->agprs, usage->sgprs,
        usage->vgpr_spills,         usage->sgpr_spills};
    return figures[column];
}

static int column_width(const table *self, int column) {
    if (column == AGPR_COLUMN && !self->job->target->banks[GCN_AGPR].count)
        return 0;
    int width = (int)strlen(headings[column]);
    return self->compares && width < 10 ? 10 : width;
}

static const char *colour_of(const table *self, int column, uint32_t ours, uint32_t theirs) {
    if (!self->colour || ours == theirs)
        return NULL;
    return (ours > theirs) == (column == WAVES_COLUMN) ? "\033[32m" : "\033[31m";
}

static void print_row(const table *self, const outcome *kernel) {
    gcn_arena *arena = self->job->arena;
    const gcn_usage *baseline =
        kernel->baseline && !kernel->fallback ? &kernel->baseline->usage : &kernel->emitted;
    fprintf(stderr, "%-*s", self->name_width, demangle(arena, kernel->name));
    for (int column = 0; column < COLUMNS; column++) {
        const uint32_t ours = figure(&kernel->emitted, column);
        const uint32_t theirs = figure(baseline, column);
        const char *colour = colour_of(self, column, ours, theirs);
        const char *cell = kernel->baseline ? gcn_arena_format(arena, "%u -> %u", theirs, ours)
                                            : gcn_arena_format(arena, "%u", ours);
        if (column_width(self, column))
            fprintf(stderr, "  %s%*s%s", colour ? colour : "", column_width(self, column), cell,
                    colour ? "\033[0m" : "");
    }
    fputs(kernel->fallback ? "  llc's code kept\n" : "\n", stderr);
}

static void print_table(const compilation *job) {
    table self = {.job = job, .colour = cli_wants_colour(stderr)};
    GCN_VECTOR(const outcome *) kernels = {0};
    for (uint32_t i = 0; i < job->outcomes.count; i++)
        if (job->outcomes.items[i]->is_emitted)
            GCN_PUSH(job->arena, &kernels, job->outcomes.items[i]);
    if (!kernels.count)
        return;
    const uint32_t rows = kernels.count < MAX_ROWS ? kernels.count : MAX_ROWS;
    self.compares = kernels.items[0]->baseline;
    const char *title = gcn_arena_format(job->arena, "%s%s", job->target->name,
                                         self.compares ? ", llc -> gcnpipe" : "");
    self.name_width = (int)strlen(title);
    for (uint32_t i = 0; i < rows; i++) {
        int width = (int)strlen(demangle(job->arena, kernels.items[i]->name));
        if (width > self.name_width && width <= MAX_NAME_WIDTH)
            self.name_width = width;
    }
    fprintf(stderr, "%-*s", self.name_width, title);
    for (int column = 0; column < COLUMNS; column++)
        if (column_width(&self, column))
            fprintf(stderr, "  %*s", column_width(&self, column), headings[column]);
    fputc('\n', stderr);
    for (uint32_t i = 0; i < rows; i++)
        print_row(&self, kernels.items[i]);
    if (rows < kernels.count)
        fprintf(stderr, "and %u more kernels; --stats lists them all\n", kernels.count - rows);
}

static void print_times(const compilation *self) {
    const gcn_statistic *statistics = NULL;
    const uint32_t count = gcn_context_statistics(self->context, self->arena, &statistics);
    fprintf(stderr, "%-24s %10s %8s\n", "pass", "seconds", "runs");
    for (uint32_t i = 0; i < count; i++)
        if (!statistics[i].is_analysis)
            fprintf(stderr, "%-24s %10.4f %8llu\n", statistics[i].name, statistics[i].seconds,
                    (unsigned long long)statistics[i].computed);
    if (self->shop.programs_run)
        fprintf(stderr, "%-24s %10.4f %8u\n", "(LLVM's programs)", self->shop.program_seconds,
                self->shop.programs_run);
}

void compilation_print_summary(const compilation *self) {
    if (self->options->time_passes)
        print_times(self);
    if (self->options->quiet)
        return;
    pipeline_print_summary(self->pipeline, stderr);
    print_table(self);
}
