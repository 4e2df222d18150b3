/* What the user asks of one compilation, and the command-line options that say it. */
#ifndef GCN_CLI_OPTIONS_H
#define GCN_CLI_OPTIONS_H

#include "cli.h"
#include "pipeline.h"
#include "system/words.h"

typedef enum file_kind {
    FILE_UNKNOWN,
    FILE_OPENCL,
    FILE_HIP,
    FILE_IR_TEXT,
    FILE_BITCODE,
    FILE_MIR,
    FILE_ASSEMBLY,
    FILE_OBJECT,
    FILE_CODE_OBJECT
} file_kind;

/* By its extension; "-" is MIR. */
file_kind file_kind_of(const char *path);

/* Is shown a function as a stage gets it, and after each pass whose result is kept. That goes in
 * order for one function, and on any thread but for the first time. */
typedef struct compile_observer {
    void (*show)(gcn_function *fn, const char *title, void *data);
    void *data;
} compile_observer;

typedef struct compile_options {
    const char *pipeline;
    const char *input, *output, *target; /* NULL: as the pipeline says */
    file_kind output_kind;               /* FILE_UNKNOWN: by the output's name */
    const char *input_name;              /* for messages, if the input is a temporary file */
    stage_kind from, to;                 /* STAGE_COUNT: not given */
    word_list defines, plugin_dirs, llc_flags, clang_flags, print_after, left_to_llvm;
    const char *llvm, *level;
    const char *temps_dir, *stats, *depfile;
    uint32_t jobs, timeout;
    bool check, fallback, simplify, verbose, quiet, time_passes;
    bool is_part_of_build;     /* so a glob need not match in this file */
    bool ignores_expectations; /* those at the top level */
    bool wants_result;         /* see compilation.result */
    bool for_link;             /* of `flags` */
    compile_observer observer;
    struct {
        word_list kernels;
        const char *page;
        bool json;
    } report; /* `verify` has its kernels and its flag here too */
    struct {
        word_list arguments;
        const char *groups, *workgroup, *lds;
        const char *device;
        bool memory_only, time;
    } verify;
} compile_options;

typedef enum option_user {
    FOR_RUN = 1,
    FOR_LAUNCH = 2,
    FOR_REPORT = 4,
    FOR_VERIFY = 8,
    FOR_FLAGS = 16
} option_user;

compile_options compile_options_default(void);

/* Reads the options before any "--" into `options`, with the operands among them into `operands`
 * and the words after it into `rest`. Returns false after a usage error. */
bool compile_options_parse(compile_options *options, word_list *operands, word_list *rest,
                           cli *self, option_user user, int argc, char **argv);

const char *compile_options_help(gcn_arena *arena, option_user user);

#endif
