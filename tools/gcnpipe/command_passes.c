/* gcnpipe passes: the passes that can be loaded, with their options. */
#include "cli.h"
#include "support/text.h"

static const char *describe_type(const gcn_option *option, gcn_arena *arena) {
    if (option->type == GCN_TYPE_BOOL)
        return "true|false";
    if (option->type == GCN_TYPE_STRING)
        return "string";
    if (option->type == GCN_TYPE_INT && !option->min && !option->max)
        return "integer";
    if (option->type == GCN_TYPE_INT)
        return gcn_arena_format(arena, "%lld..%lld", (long long)option->min,
                                (long long)option->max);
    text_buffer words = {.arena = arena};
    for (const char *const *word = option->words; *word; word++)
        text_format(&words, "%s%s", words.length ? "|" : "", *word);
    return text_string(&words);
}

static void print_pass(const gcn_pass *pass, gcn_arena *arena) {
    printf("%s\n    %s\n", pass->name, pass->help ? pass->help : "");
    for (uint32_t i = 0; i < pass->num_options; i++) {
        const gcn_option *option = &pass->options[i];
        printf("    %s: %s (%s%s)\n        %s\n", option->name, describe_type(option, arena),
               option->preset ? "default " : "required", option->preset ? option->preset : "",
               option->help ? option->help : "");
    }
}

static exit_status list_passes(cli *self, int argc, char **argv) {
    static const struct option none[] = {{0}};
    for (int option; (option = cli_next_option(self, argc, argv, "L:", none)) != -1;) {
        if (option == '?')
            return EXIT_BAD_USAGE;
        gcn_context_add_plugin_dir(self->context, optarg);
    }
    const char *const *modules = optind < argc ? (const char *const *)argv + optind
                                               : gcn_plugin_names(self->context, self->arena);
    exit_status status = EXIT_DONE;
    for (; *modules; modules++)
        if (gcn_plugin_load(NULL, self->context, *modules, gcn_nowhere()) != GCN_OK)
            status = EXIT_BAD_INPUT;
    for (uint32_t i = 0; gcn_pass_at(self->context, i); i++)
        print_pass(gcn_pass_at(self->context, i), self->arena);
    return status;
}

const command passes_command = {
    .name = "passes",
    .arguments = "[-L DIR] [MODULE...]",
    .summary = "List the passes of all modules, or of the named ones, with their options.",
    .options = "  -L DIR   look for modules here too\n",
    .run = list_passes,
};
