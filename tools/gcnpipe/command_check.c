/* gcnpipe check: proves that one MIR file computes what another does. */
#include "cli.h"
#include "support/parallel.h"

#include <gcnpipe/module.h>

#include <string.h>

typedef struct comparison {
    gcn_module *before, *after;
} comparison;

static gcn_status read_module(gcn_module **out, cli *self, const char *path,
                              const gcn_target *target) {
    gcn_read_options options = {.size = sizeof options, .jobs = parallel_cores(), .target = target};
    const gcn_source *source = NULL;
    if (gcn_source_read(&source, self->context, self->arena, path, GCN_MIR_SIZE_LIMIT))
        return GCN_FAILED;
    return gcn_module_read(out, self->context, source, &options);
}

static gcn_status check_function(uint32_t index, void *data) {
    const comparison *files = data;
    gcn_function *after = gcn_module_function(files->after, index);
    const gcn_function *before = gcn_module_find(files->before, gcn_function_name(after));
    if (!before)
        return gcn_function_fail(after, NULL, "the first file has no function of this name");
    gcn_status structure = gcn_check_structure_since(before, after);
    return gcn_check_equivalence(before, after) || structure ? GCN_FAILED : GCN_OK;
}

static gcn_status compare(cli *self, comparison *files, const char *after_path) {
    uint32_t count = gcn_module_num_functions(files->after);
    gcn_status status = parallel_for(self->context, count, parallel_cores(), check_function, files);
    for (uint32_t i = 0; i < count; i++)
        gcn_function_flush_messages(gcn_module_function(files->after, i), false);
    for (uint32_t i = 0; i < gcn_module_num_functions(files->before); i++) {
        const char *name = gcn_function_name(gcn_module_function(files->before, i));
        if (!gcn_module_find(files->after, name))
            status = gcn_fail(self->context, gcn_nowhere(), "function '%s' is missing from %s",
                              name, after_path);
    }
    if (status == GCN_OK)
        printf("equivalent: %u function%s proved\n", count, count == 1 ? "" : "s");
    return status;
}

static exit_status check(cli *self, int argc, char **argv) {
    static const struct option options[] = {{"target", required_argument, NULL, 't'}, {0}};
    const char *cpu = NULL;
    for (int option = 0; (option = cli_next_option(self, argc, argv, "", options)) != -1;
         cpu = optarg)
        if (option != 't')
            return EXIT_BAD_USAGE;
    if (argc - optind != 2)
        return cli_usage_error(self, "expected two files, but found %d", argc - optind);
    const char *before = argv[optind], *after = argv[optind + 1];
    if (strcmp(before, "-") == 0 && strcmp(after, "-") == 0)
        return cli_usage_error(self, "only one file can be standard input");

    const gcn_target *target = NULL;
    comparison files = {0};
    bool failed = (cpu && gcn_target_load(&target, self->context, cpu)) ||
                  read_module(&files.before, self, before, target) ||
                  read_module(&files.after, self, after, gcn_module_target(files.before)) ||
                  compare(self, &files, after);
    gcn_module_free(files.after);
    gcn_module_free(files.before);
    return failed ? EXIT_BAD_INPUT : EXIT_DONE;
}

const command check_command = {
    .name = "check",
    .arguments = "BEFORE.mir AFTER.mir [--target CPU]",
    .summary = "Prove that AFTER computes what BEFORE does.",
    .options = "  --target CPU   the processor, if the files have no target-cpu\n",
    .run = check,
};
