/* Target files. A description that loads must be safe to compute and to read MIR with. */
#include "fuzz.h"

static const char mir[] = "name: f\n"
                          "body: |\n"
                          "  bb.0:\n"
                          "    %0:vgpr_32 = COPY $vgpr0\n"
                          "    $sgpr2_sgpr3 = COPY $vcc\n"
                          "    S_ENDPGM 0, implicit %0\n";

static void try_registers(const gcn_target *target, gcn_arena *arena) {
    for (uint32_t unit = 0; unit < GCN_UNIT_LIMIT; unit += 7) {
        const char *name = gcn_register_name(target, (gcn_span){unit, 1 + unit % 3}, arena);
        if (name)
            gcn_register_find(target, name);
    }
}

static void try_function(gcn_context *context, const gcn_target *target, gcn_arena *arena) {
    gcn_read_options options = {.size = sizeof options, .target = target};
    const gcn_source *source = NULL;
    gcn_module *module = NULL;
    gcn_source_create(&source, context, arena, "fuzz.mir", mir, sizeof mir - 1);
    if (!fuzz_succeeded(gcn_module_read(&module, context, source, &options)))
        return;
    gcn_function *fn = gcn_module_function(module, 0);
    gcn_usage_of(fn);
    gcn_cost_of(fn);
    gcn_check_structure(fn);
    gcn_module_free(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    gcn_context *context = fuzz_context();
    gcn_arena *arena = gcn_arena_create(NULL);
    const gcn_target *target = NULL;
    if (fuzz_succeeded(gcn_target_load(&target, context, fuzz_file(bytes, size)))) {
        try_registers(target, arena);
        try_function(context, target, arena);
    }
    gcn_arena_free(arena);
    gcn_context_free(context);
    return 0;
}
