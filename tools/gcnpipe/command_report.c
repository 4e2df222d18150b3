/* gcnpipe report: what limits each kernel, and what the next wave would take. */
#include "report/report.h"
#include "system/files.h"
#include "system/output.h"

#include <string.h>

enum { MAX_INPUTS = 2 };

static gcn_status check_page(const cli *self, const compile_options *options,
                             const word_list *inputs) {
    const char *page = options->report.page;
    word_list read = {0};
    words_add_list(self->arena, &read, inputs);
    ADD_WORDS(self->arena, &read, options->pipeline, options->target);
    return page ? output_check(self->context, self->arena, page, &read) : GCN_OK;
}

static gcn_status write_page(const cli *self, const report *last, const report *before) {
    output_file file;
    if (output_open(&file, self->context, self->arena, last->options->report.page) != GCN_OK)
        return GCN_FAILED;
    report_print_page(last, before, file.stream);
    return output_commit(&file);
}

static gcn_status present(const cli *self, const report *last, const report *before) {
    const compile_options *options = last->options;
    const char *page = options->report.page;
    if (options->report.kernels.count && !last->functions.count &&
        !(before && before->functions.count))
        return gcn_fail(self->context, gcn_nowhere(), "no function of '%s' matches --kernel %s",
                        options->input, words_quoted(self->arena, &options->report.kernels));
    if (page && write_page(self, last, before) != GCN_OK)
        return GCN_FAILED;
    if (options->report.json)
        report_print_json(last, before, stdout);
    else if (!page || strcmp(page, "-") != 0)
        report_print_text(last, before, stdout);
    return GCN_OK;
}

static exit_status report_on(cli *self, const compile_options *shared, const word_list *inputs) {
    compile_options options[MAX_INPUTS];
    report reports[MAX_INPUTS] = {{0}};
    exit_status status = EXIT_DONE;
    for (uint32_t i = 0; i < inputs->count && status == EXIT_DONE; i++) {
        options[i] = *shared;
        options[i].input = inputs->items[i];
        if (i + 1 < inputs->count) /* the page has only the last one's code */
            options[i].report.page = NULL;
        reports[i] = (report){.arena = self->arena,
                              .context = gcn_context_create(cli_print_diagnostic, self),
                              .options = &options[i]};
        status = report_gather(&reports[i], self);
    }
    if (status == EXIT_DONE)
        status = cli_exit_status(
            present(self, &reports[inputs->count - 1], inputs->count > 1 ? reports : NULL));
    for (uint32_t i = 0; i < inputs->count; i++)
        gcn_context_free(reports[i].context);
    return status;
}

static exit_status run(cli *self, int argc, char **argv) {
    compile_options options = compile_options_default();
    word_list inputs = {0};
    if (!compile_options_parse(&options, &inputs, &options.clang_flags, self, FOR_REPORT, argc,
                               argv))
        return EXIT_BAD_USAGE;
    if (!inputs.count || inputs.count > MAX_INPUTS)
        return cli_usage_error(self, "give one input, or two to compare");
    if (options.report.json && options.report.page && strcmp(options.report.page, "-") == 0)
        return cli_usage_error(self, "--json and '--html -' both want standard output");
    if (check_page(self, &options, &inputs) != GCN_OK)
        return EXIT_BAD_INPUT;
    return report_on(self, &options, &inputs);
}

static const char *describe_options(gcn_arena *arena) {
    return compile_options_help(arena, FOR_REPORT);
}

const command report_command = {
    .name = "report",
    .arguments =
        "INPUT [OTHER] [--target CPU] [--json] [--html FILE] [options] [-- CLANG_FLAGS...]",
    .summary =
        "Say what limits each kernel and what the next wave would take, or compare two files.",
    .describe_options = describe_options,
    .run = run,
};
