/* gcnpipe prove: proves the rewrite rules of a pipeline, or shows where they are wrong. */
#include "cli.h"
#include "prove/prove.h"

enum { DEFAULT_STEPS = 50000000 };

typedef struct request {
    const char *pipeline, *target;
    GCN_VECTOR(const char *) defines;
    uint32_t steps;
} request;

static gcn_status open_pipeline(pipeline **out, cli *self, const request *asked) {
    return pipeline_open(out, self->context, asked->pipeline,
                         &(pipeline_settings){.defines = asked->defines.items});
}

static gcn_status prove_on(cli *self, const request *asked, proof_session *session,
                           const char *cpu) {
    const gcn_target *target = NULL;
    pipeline *opened = NULL;
    proof_tally tally = {0};
    bool failed = gcn_target_load(&target, self->context, cpu) ||
                  open_pipeline(&opened, self, asked) || pipeline_bind(opened, target) ||
                  prove_rules(&tally, session, opened);
    pipeline_free(opened);
    if (failed)
        return GCN_FAILED;
    printf("%s: %u of %u rule%s proved\n", target->name, tally.proved, tally.rules,
           tally.rules == 1 ? "" : "s");
    fflush(stdout);
    return tally.proved == tally.rules ? GCN_OK : GCN_FAILED;
}

/* It stops at the first target that has a fault, since the others would mostly repeat it. */
static gcn_status prove_on_targets(cli *self, const request *asked) {
    pipeline *opened = NULL;
    if (open_pipeline(&opened, self, asked))
        return GCN_FAILED;
    const char *only[] = {asked->target ? asked->target : pipeline_target(opened), NULL};
    const char *const *cpus = *only ? only : gcn_target_names(self->context, self->arena);
    proof_session *session = proof_session_open(self->context, self->arena, asked->steps);
    gcn_status status = session ? GCN_OK : GCN_FAILED;
    for (; *cpus && status == GCN_OK; cpus++)
        status = prove_on(self, asked, session, *cpus);
    proof_session_close(session);
    pipeline_free(opened);
    return status;
}

static exit_status prove(cli *self, int argc, char **argv) {
    static const struct option options[] = {
        {"target", required_argument, NULL, 't'}, {"steps", required_argument, NULL, 's'}, {0}};
    request asked = {.steps = DEFAULT_STEPS};
    for (int option; (option = cli_next_option(self, argc, argv, "D:L:", options)) != -1;) {
        if (option == 't')
            asked.target = optarg;
        else if (option == 'D')
            GCN_PUSH(self->arena, &asked.defines, optarg);
        else if (option == 'L')
            gcn_context_add_plugin_dir(self->context, optarg);
        else if (option != 's' ||
                 !cli_parse_number(self, "--steps", optarg, 1, INT32_MAX, &asked.steps))
            return EXIT_BAD_USAGE;
    }
    if (argc - optind != 1)
        return cli_usage_error(self, "expected one pipeline, but found %d", argc - optind);
    asked.pipeline = argv[optind];
    GCN_PUSH(self->arena, &asked.defines, NULL);
    return cli_exit_status(prove_on_targets(self, &asked));
}

const command prove_command = {
    .name = "prove",
    .arguments = "PIPELINE [--target CPU] [--steps N] [-D NAME=VALUE] [-L DIR]",
    .summary = "Prove a pipeline's rewrite rules, or show inputs for which one is wrong.",
    .options = "  --target CPU    the processor (default: the pipeline's, or else each in turn)\n"
               "  --steps N       the solver's steps for one rule (default 50000000)\n"
               "  -D NAME=VALUE   override a let of the pipeline\n"
               "  -L DIR          look for modules here too\n",
    .run = prove,
};
