/* The inside of a pipeline: its files, what they define, and what each stage runs. */
#ifndef GCN_DSL_PROGRAM_H
#define GCN_DSL_PROGRAM_H

#include "expr/expr.h"
#include "pipeline.h"
#include "rules/rule.h"
#include "support/map.h"

enum { LONGEST_CHAIN = 64 }; /* of definitions that name one another */
enum { DEEPEST_INCLUDE = 32 };

typedef enum progress { NOT_BEGUN, UNDER_WAY, FINISHED } progress;

typedef struct pipeline_file {
    const gcn_source *source;
    statement_list statements;
    progress parsing;
    bool is_elaborated;
} pipeline_file;

/* What a name stands for. It is resolved when first needed, so definitions come in any order. */
typedef struct definition {
    statement *statement;
    uint32_t depth; /* includes between the pipeline and its file */
    progress progress;
    datum value;     /* let, class and order */
    uint64_t steps;  /* sequence: the most statements that a call runs */
    uint32_t height; /* sequence: how deep its statements nest, through calls */
    rule_set *rules; /* rule and rules */
} definition;

typedef struct definitions {
    name_map by_name;
    GCN_VECTOR(definition *) all;
} definitions;

/* A statement of which one counts: a file's own overrides those of the files that it includes. */
typedef struct setting {
    const statement *statement;
    uint32_t depth;
} setting;

typedef struct override {
    const char *name, *text;
    bool has_let; /* in any file and any branch */
} override;

/* A `for` of the top level, or all those together that match one function. */
typedef struct for_block {
    const statement *statement;
    uint32_t depth;
    const statement *use; /* or NULL */
    GCN_VECTOR(override) lets;
    kernel_settings settings;
} for_block;

typedef struct stage {
    const statement *first; /* NULL if the pipeline leaves it to LLVM */
    statement_list body;
} stage;

struct pipeline {
    gcn_arena *arena;
    reporter errors;

    /* From opening */
    pipeline_file *root;
    name_map files_by_path;
    GCN_VECTOR(const char *) paths; /* ends in NULL once bound */
    GCN_VECTOR(override) overrides;
    setting target_setting, input;
    bool is_variant; /* of another pipeline, for some of its kernels: it lends only its stages */

    /* From binding */
    const gcn_target *target;
    setting output, fallback;
    definitions constants, classes, callables;
    uint32_t resolving; /* definitions that wait for another */
    bool lacks_module;  /* one failed to load, so unknown passes are no news */
    stage stages[STAGE_COUNT];
    statement_list expectations;
    rule_list rules;
    GCN_VECTOR(for_block) for_blocks;
    word_list globs; /* of every `for` and `expect` */

    /* From binding and running */
    GCN_VECTOR(pipeline *) variants;
    name_map variants_by_key, blocks_by_symbol;

    /* From running */
    GCN_VECTOR(const char *) unproved; /* passes that changed the computation */
};

/* pipeline.c: it is freed with `parent`, if there is one */
pipeline *pipeline_create(gcn_context *context, gcn_arena *parent);

/* syntax/files.c */
/* A pipeline by its path or shipped name; `from` is the include that asks for it, or NULL. */
pipeline_file *open_file(pipeline *self, const char *name, const statement *from, uint32_t depth);
pipeline_file *parse_file(pipeline *self, const gcn_source *source, uint32_t depth);
/* A path as the file that holds `at` means it. */
const char *path_beside(gcn_arena *arena, gcn_location at, const char *path);
void choose_setting(pipeline *self, setting *chosen, const statement *node, uint32_t depth);

/* sema/definitions.c */
void define(pipeline *self, definitions *table, statement *node, uint32_t depth);
definition *find_definition(const definitions *table, const char *name);
void offer_definitions(const definitions *table, nearest_name *nearest);
/* Calls `resolver` once per definition. False if it needs itself or the chain is too long. */
bool resolve_definition(pipeline *self, definition *wanted_one,
                        void (*resolver)(pipeline *self, definition *resolved));

/* sema/constants.c */
void define_constant(pipeline *self, statement *node, uint32_t depth);
void resolve_constants(pipeline *self);
/* Whether it is a name that means nothing else, and so a word, to be judged where it is used. */
bool is_bare_word(const pipeline *self, const expr *node);
/* `without_metrics` names the place for messages, or is NULL where metrics can be read. */
scope pipeline_scope(pipeline *self, const char *without_metrics);

/* sema/order.c: these give a class or an order the text that `schedule` reads */
void resolve_class(pipeline *self, definition *defined);
void resolve_order(pipeline *self, definition *defined);

/* sema/rule_sets.c */
void resolve_rules(pipeline *self, definition *defined);

/* sema/top_level.c: takes the top level's branches, loads modules and collects definitions and
 * stages */
void elaborate_top_level(pipeline *self);

/* sema/calls.c: finds what a call means, and the values of its options */
void resolve_call(pipeline *self, statement *call, const definition *inside);

/* sema/resolve.c: checks the statements of the stages and sequences, and the expectations */
void resolve_statements(pipeline *self);

/* sema/settings.c: checks the top level's `for`s */
void resolve_settings(pipeline *self);
/* The pipeline whose stages run on a function; NULL after an error. */
const pipeline *variant_of(pipeline *self, const char *symbol);

/* sema/contracts.c: checks that each pass finds the function as it needs it, along every path */
void check_contracts(pipeline *self, stage_kind kind);

/* run/globs.c */
void remember_globs(pipeline *self, const statement *node);
bool matches_any(const word_list *patterns, const char *symbol);

/* run/expect.c */
typedef GCN_VECTOR(gcn_diagnostic) diagnostic_list;
/* The error for an evaluation that has failed. */
gcn_diagnostic evaluation_error(const evaluation *failed, gcn_arena *arena);
/* Adds an error to `unmet` for each part of an `expect` that does not hold. */
void judge_expectation(const statement *expectation, evaluation facts, diagnostic_list *unmet,
                       gcn_arena *arena);
void report_all(gcn_context *context, const diagnostic_list *list);

#endif
