/* The options of `run` and `launch`. */
#include "compile/options.h"

#include "support/parallel.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>

enum { MAX_JOBS = 1024, DEFAULT_TIMEOUT = 1800 };

enum {
    OPERAND = 1, /* getopt's code for one */
    OPTION_TARGET = 256,
    OPTION_FROM,
    OPTION_TO,
    OPTION_LLVM,
    OPTION_LLC_ARG,
    OPTION_NO_CHECK,
    OPTION_NO_FALLBACK,
    OPTION_LEAVE,
    OPTION_SIMPLIFY,
    OPTION_PRINT_AFTER,
    OPTION_SAVE_TEMPS,
    OPTION_STATS,
    OPTION_TIME_PASSES,
    OPTION_DEPFILE,
    OPTION_TIMEOUT,
    OPTION_SUMMARY
};

static const struct option long_options[] = {
    {"target", required_argument, NULL, OPTION_TARGET},
    {"from", required_argument, NULL, OPTION_FROM},
    {"to", required_argument, NULL, OPTION_TO},
    {"llvm", required_argument, NULL, OPTION_LLVM},
    {"llc-arg", required_argument, NULL, OPTION_LLC_ARG},
    {"no-check", no_argument, NULL, OPTION_NO_CHECK},
    {"no-fallback", no_argument, NULL, OPTION_NO_FALLBACK},
    {"leave-to-llvm", required_argument, NULL, OPTION_LEAVE},
    {"simplify", no_argument, NULL, OPTION_SIMPLIFY},
    {"print-after", required_argument, NULL, OPTION_PRINT_AFTER},
    {"save-temps", required_argument, NULL, OPTION_SAVE_TEMPS},
    {"stats", required_argument, NULL, OPTION_STATS},
    {"time-passes", no_argument, NULL, OPTION_TIME_PASSES},
    {"depfile", required_argument, NULL, OPTION_DEPFILE},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"summary", no_argument, NULL, OPTION_SUMMARY},
    {0},
};

const char compile_options_help[] =
    "  -D NAME=VALUE         override a `let` of the pipeline\n"
    "  -L DIR                look for modules here too\n"
    "  -j N                  threads (run: all cores; launch: one)\n"
    "  --no-check            do not prove each pass's result equivalent\n"
    "  --no-fallback         keep our code whatever llc's is like, and skip llc's own run\n"
    "  --leave-to-llvm NAME  take llc's code for the functions that match; may be repeated\n"
    "  --llvm VERSION|DIR    the LLVM to use\n"
    "  --llc-arg ARG         give this to every llc run; may be repeated\n"
    "  --timeout SECONDS     stop an LLVM program after so long (default 1800; 0: never)\n"
    "  --depfile FILE        list the files that the output depends on\n"
    "  --print-after PASS    print each function after that pass, or after `all`\n"
    "  --save-temps DIR      write STAGE.in.mir and STAGE.out.mir there\n"
    "  --stats FILE          write figures for functions, passes and analyses as JSON\n"
    "  --time-passes         print the time of each pass\n"
    "  -v                    show each command\n"
    "  -q, --summary         leave out, or show, progress and the closing table\n"
    "\nOnly for run:\n"
    "  -o OUTPUT             .mir .s .o or .hsaco; - is MIR on standard output\n"
    "  --target CPU          a processor, a target id or a target file\n"
    "  --from STAGE          where a .mir input stands (default: the first stage)\n"
    "  --to STAGE            the stage that a .mir output stands after (default: the last)\n"
    "  -O N                  for clang and llc (default: 3 for source, 2 for IR)\n"
    "  --simplify            print MIR as llc -simplify-mir does\n";

file_kind file_kind_of(const char *path) {
    static const char *const extensions[] = {
        [FILE_OPENCL] = ".cl",  [FILE_HIP] = ".hip",          [FILE_IR_TEXT] = ".ll",
        [FILE_BITCODE] = ".bc", [FILE_MIR] = ".mir",          [FILE_ASSEMBLY] = ".s",
        [FILE_OBJECT] = ".o",   [FILE_CODE_OBJECT] = ".hsaco"};
    const char *extension = strcmp(path, "-") == 0 ? ".mir" : strrchr(path, '.');
    for (file_kind kind = FILE_OPENCL; extension && kind <= FILE_CODE_OBJECT; kind++)
        if (strcasecmp(extension, extensions[kind]) == 0)
            return kind;
    return FILE_UNKNOWN;
}

compile_options compile_options_default(void) {
    return (compile_options){.from = STAGE_COUNT,
                             .to = STAGE_COUNT,
                             .jobs = parallel_cores(),
                             .timeout = DEFAULT_TIMEOUT,
                             .check = true,
                             .fallback = true};
}

static bool parse_stage(stage_kind *stage, const cli *self, const char *name) {
    for (*stage = 0; *stage < STAGE_COUNT; ++*stage)
        if (strcmp(stage_name(*stage), name) == 0)
            return true;
    cli_usage_error(
        self, "unknown stage '%s': there are pre_ra, sgpr_spills, regalloc and pre_emit", name);
    return false;
}

static bool parse_level(const char **level, const cli *self, const char *text) {
    *level = text;
    if (strlen(text) == 1 && strchr("0123sz", *text))
        return true;
    cli_usage_error(self, "-O takes 0, 1, 2, 3, s or z, not '%s'", text);
    return false;
}

static bool parse_define(word_list *defines, const cli *self, const char *text) {
    GCN_PUSH(self->arena, defines, text);
    if (*text != '=' && strchr(text, '='))
        return true;
    cli_usage_error(self, "-D takes NAME=VALUE, not '%s'", text);
    return false;
}

/* The options that need no more than to be noted down. */
static void note_plain_option(compile_options *options, gcn_arena *arena, int code,
                              const char *value) {
    const struct {
        const char **text;
        word_list *list;
        bool *flag;
        int code;
        bool setting;
    } places[] = {
        {.code = 'o', .text = &options->output},
        {.code = OPTION_TARGET, .text = &options->target},
        {.code = OPTION_LLVM, .text = &options->llvm},
        {.code = OPTION_SAVE_TEMPS, .text = &options->temps_dir},
        {.code = OPTION_STATS, .text = &options->stats},
        {.code = OPTION_DEPFILE, .text = &options->depfile},
        {.code = 'L', .list = &options->plugin_dirs},
        {.code = OPTION_LLC_ARG, .list = &options->llc_flags},
        {.code = OPTION_LEAVE, .list = &options->left_to_llvm},
        {.code = OPTION_PRINT_AFTER, .list = &options->print_after},
        {.code = 'v', .flag = &options->verbose, .setting = true},
        {.code = 'q', .flag = &options->quiet, .setting = true},
        {.code = OPTION_SUMMARY, .flag = &options->quiet, .setting = false},
        {.code = OPTION_NO_CHECK, .flag = &options->check, .setting = false},
        {.code = OPTION_NO_FALLBACK, .flag = &options->fallback, .setting = false},
        {.code = OPTION_SIMPLIFY, .flag = &options->simplify, .setting = true},
        {.code = OPTION_TIME_PASSES, .flag = &options->time_passes, .setting = true},
    };
    for (size_t i = 0; i < GCN_COUNT_OF(places); i++) {
        if (places[i].code != code)
            continue;
        if (places[i].text)
            *places[i].text = value;
        else if (places[i].list)
            GCN_PUSH(arena, places[i].list, value);
        else
            *places[i].flag = places[i].setting;
    }
}

static bool apply_option(compile_options *options, const cli *self, int code, const char *value) {
    switch (code) {
    case '?':
        return false;
    case 'j':
        return cli_parse_number(self, "-j", value, 1, MAX_JOBS, &options->jobs);
    case 'D':
        return parse_define(&options->defines, self, value);
    case 'O':
        return parse_level(&options->level, self, value);
    case OPTION_FROM:
        return parse_stage(&options->from, self, value);
    case OPTION_TO:
        return parse_stage(&options->to, self, value);
    case OPTION_TIMEOUT:
        return cli_parse_number(self, "--timeout", value, 0, UINT32_MAX, &options->timeout);
    default:
        note_plain_option(options, self->arena, code, value);
        return true;
    }
}

bool compile_options_parse(compile_options *options, word_list *operands, word_list *rest,
                           cli *self, int argc, char **argv) {
    for (int code;
         (code = cli_next_option(self, argc, argv, "-o:j:D:L:O:vq", long_options)) != -1;) {
        if (code == OPERAND)
            GCN_PUSH(self->arena, operands, optarg);
        else if (!apply_option(options, self, code, optarg))
            return false;
    }
    words_add(self->arena, rest, (const char *const *)argv + optind, (size_t)(argc - optind));
    if (options->from != STAGE_COUNT && options->from > options->to) {
        cli_usage_error(self, "--from %s comes after --to %s", stage_name(options->from),
                        stage_name(options->to));
        return false;
    }
    return true;
}
