/* print_pressure CPU FILE.mir: a line of JSON per function, for the test that compares its
 * pressure with llc's. */
#include <gcnpipe/gcnpipe.h>
#include <gcnpipe/host.h>
#include <gcnpipe/module.h>

static void complain(const gcn_diagnostic *diagnostic, void *arena) {
    fputs(gcn_diagnostic_format(arena, diagnostic, false), stderr);
}

static void print_pressure(const gcn_pressure *pressure, const char *separator) {
    printf("[%u, %u]%s", pressure->pieces[GCN_SGPR], pressure->pieces[GCN_VGPR], separator);
}

/* Ahead of each instruction and at it, then at the end. */
static void print_block(gcn_function *fn, uint32_t id) {
    const gcn_block *block = gcn_function_block(fn, id);
    const gcn_pressures *pressures = gcn_pressures_of(fn);
    printf("%s[", id ? ", " : "");
    for (uint32_t i = 0; i < block->num_instrs; i++) {
        const gcn_instr *instr = block->instrs[i];
        if ((instr->opcode->flags & GCN_OP_DEBUG) || (instr->flags & GCN_INSTR_BUNDLED))
            continue;
        print_pressure(&pressures->before[id][i], ", ");
        print_pressure(&pressures->at[id][i], ", ");
    }
    print_pressure(&pressures->before[id][block->num_instrs], "]");
}

static void print_function(gcn_function *fn) {
    printf("{\"name\": \"%s\", \"blocks\": [", gcn_function_name(fn));
    for (uint32_t id = 0; id < gcn_function_num_blocks(fn); id++)
        print_block(fn, id);
    puts("]}");
}

int main(int argc, char **argv) {
    gcn_arena *arena = gcn_arena_create(NULL);
    gcn_context *context = gcn_context_create(complain, arena);
    gcn_read_options options = {.size = sizeof options};
    const gcn_source *source = NULL;
    gcn_module *module = NULL;
    bool failed = argc != 3 || gcn_target_load(&options.target, context, argv[1]) ||
                  gcn_source_read(&source, context, arena, argv[2], GCN_MIR_SIZE_LIMIT) ||
                  gcn_module_read(&module, context, source, &options);
    for (uint32_t i = 0; !failed && i < gcn_module_num_functions(module); i++)
        print_function(gcn_module_function(module, i));
    gcn_module_free(module);
    gcn_context_free(context);
    gcn_arena_free(arena);
    return failed;
}
