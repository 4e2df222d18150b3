/* What `gcnpipe report` knows of an input. It holds nothing of the IR, which comes and goes. */
#ifndef GCN_CLI_REPORT_H
#define GCN_CLI_REPORT_H

#include "compile/options.h"
#include "report/debug_info.h"
#include "support/map.h"

/* VGPRs and AGPRs count together. */
typedef enum register_kind { VECTORS, SCALARS, REGISTER_KINDS } register_kind;

/* What the innermost loop around a peak does with a value. */
typedef enum loop_role { LOOP_IGNORES, LOOP_READS, LOOP_WRITES } loop_role;

/* Live pieces that have one origin and purpose. */
typedef struct live_value {
    uint32_t registers;
    const char *what; /* a variable, a kind such as "addresses", or an opcode */
    bool is_variable;
    bool is_uniform;           /* in vector registers, though it is the same in all lanes */
    source_location set, used; /* the nearest before the peak, and after it */
    loop_role role;
} live_value;

typedef struct peak {
    uint32_t registers; /* 0 if there is none */
    source_location where, loop;
    GCN_VECTOR(live_value) values; /* largest first */
} peak;

typedef struct spill_site {
    source_location loop;                                      /* no_location: outside loops */
    uint32_t depth;                                            /* of the loop */
    uint32_t stored[REGISTER_KINDS], reloaded[REGISTER_KINDS]; /* dwords */
} spill_site;

typedef struct listed_line {
    const char *text;
    source_location where;
    uint32_t live[REGISTER_KINDS];
    uint32_t loop_depth;
    bool is_label, is_spill;
} listed_line;

/* A function at one point of its way. */
typedef struct listing {
    const char *title;
    gcn_usage usage;
    double cycles;
    GCN_VECTOR(listed_line) lines;
    uint32_t peak_line;
} listing;

typedef struct function_report {
    gcn_arena *arena; /* its own, as functions are examined on several threads */
    const char *name;
    const gcn_target *target;
    bool is_kernel;
    const struct timed_kernel *timed; /* with --time, if it could be run */
    gcn_usage usage;                  /* callees included */
    gcn_demand limits;                /* the work-group size and the attribute */
    bool is_finished;                 /* read from assembly or an object */
    const char *made_by;              /* "gcnpipe VERSION" if that has the mark, else NULL */
    const char *file;                 /* within a build's folder, or NULL */
    bool fallback;
    const char *reason; /* for that, or NULL */
    const gcn_usage
        *llc; /* what llc alone gives, or NULL; of finished code only waves and spills */

    /* The rest is empty for finished code. */
    uint32_t own_vectors;      /* without callees */
    uint32_t budget;           /* in vector registers */
    const char *budget_source; /* the attribute, with its value; NULL for the default */
    peak peaks[REGISTER_KINDS];
    GCN_VECTOR(spill_site) spills; /* deepest first */
    word_list remarks;
    GCN_VECTOR(listing) listings; /* only for a page */
} function_report;

/* A glob of a pipeline that finished code was made with. */
typedef struct noted_glob {
    const char *text;
    bool matches; /* a function in any of that code */
} noted_glob;

typedef struct report {
    gcn_arena *arena;
    gcn_context *context; /* holds the targets, and serves no other report */
    const compile_options *options;
    GCN_VECTOR(function_report *) functions;
    bool is_of_build;
    name_map targets;             /* of finished code, by id */
    word_list foreign_processors; /* that have been warned of */
    GCN_VECTOR(noted_glob *) globs;
    name_map globs_by_text;
} report;

/* gather.c */

exit_status report_gather(report *self, const cli *caller);
/* Returns NULL if --kernel leaves the function out. */
function_report *report_add_function(report *self, const char *name, const gcn_target *target);

/* finished.c */

gcn_status report_read_finished(report *self);
/* Counts in `taken` the code objects that are for the wanted target, or for any that is known. */
gcn_status report_add_file(report *self, const char *path, uint32_t *taken);
gcn_status report_require_kernels(const report *self, uint32_t taken);

/* build_folder.c */

gcn_status report_read_build(report *self);

/* examine.c and listing.c: each notes what the function shows now */

void examine_peaks(function_report *out, gcn_function *fn);
void examine_result(function_report *out, gcn_function *fn);
void examine_listing(function_report *out, gcn_function *fn, const char *title);

/* The printers. `before` is the report to compare with, or NULL. */

void report_print_text(const report *self, const report *before, FILE *stream);
void report_print_json(const report *self, const report *before, FILE *stream);
void report_print_page(const report *self, const report *before, FILE *stream);
void report_print_build_text(const report *self, const report *before, FILE *stream);
void report_print_build_page(const report *self, const report *before, FILE *stream);

#endif
