/* The keys of a function's document in llc's order, their defaults, and the dialect they imply. */
#include "mir/document.h"

#include "ir/info.h"

const mir_key mir_function_keys[] = {
    {.name = "name"},
    {"alignment", .preset = "1", .kept = true},
    {"exposesReturnsTwice", .preset = "false"},
    {"legalized", .preset = "false"},
    {"regBankSelected", .preset = "false"},
    {"selected", .preset = "false"},
    {"failedISel", .preset = "false"},
    {"tracksRegLiveness", .preset = "false"},
    {"hasWinCFI", .preset = "false"},
    {"noPhis", .since = MIR_FIRST_LLVM_WITH_PROPERTIES},
    {"isSSA", .since = MIR_FIRST_LLVM_WITH_PROPERTIES},
    {"noVRegs", .since = MIR_FIRST_LLVM_WITH_PROPERTIES},
    {"hasFakeUses", .since = MIR_FIRST_LLVM_WITH_PROPERTIES},
    {"callsEHReturn", .preset = "false"},
    {"callsUnwindInit", .preset = "false"},
    {"hasEHCatchret", .preset = "false", .until = 20},
    {"hasEHContTarget", .preset = "false", .since = 21},
    {"hasEHScopes", .preset = "false"},
    {"hasEHFunclets", .preset = "false"},
    {"isOutlined", .preset = "false"},
    {"debugInstrRef", .preset = "false"},
    {"failsVerification", .preset = "false"},
    {"tracksDebugUserValues", .preset = "false"},
    {"registers", .preset = "[]"},
    {"liveins", .preset = "[]"},
    {.name = "calleeSavedRegisters"},
    {.name = "frameInfo"},
    {"fixedStack", .preset = "[]"},
    {"stack", .preset = "[]"},
    {"entry_values", .preset = "[]"},
    {"callSites", .preset = "[]"},
    {"debugValueSubstitutions", .preset = "[]"},
    {"constants", .preset = "[]"},
    {.name = "machineFunctionInfo"},
    {0},
};

const mir_key mir_frame_info_keys[] = {
    {"isFrameAddressTaken", .preset = "false"},
    {"isReturnAddressTaken", .preset = "false"},
    {"hasStackMap", .preset = "false"},
    {"hasPatchPoint", .preset = "false"},
    {"stackSize", .preset = "0"},
    {"offsetAdjustment", .preset = "0"},
    {.name = "maxAlignment"},
    {"adjustsStack", .preset = "false"},
    {"hasCalls", .preset = "false"},
    {"stackProtector", .preset = ""},
    {"functionContext", .preset = ""},
    {"maxCallFrameSize", .preset = "4294967295"},
    {"cvBytesOfCalleeSavedRegisters", .preset = "0"},
    {"hasOpaqueSPAdjustment", .preset = "false"},
    {"hasVAStart", .preset = "false"},
    {"hasMustTailInVarArgFunc", .preset = "false"},
    {"hasTailCall", .preset = "false"},
    {"isCalleeSavedInfoValid", .preset = "false"},
    {"localFrameSize", .preset = "0"},
    {"savePoint", .preset = "", .until = 21},
    {"restorePoint", .preset = "", .until = 21},
    {0},
};

const mir_key mir_register_keys[] = {
    {.name = "id"},
    {.name = "class"},
    {"preferred-register", .preset = ""},
    {"flags", .preset = "[]", .since = MIR_FIRST_LLVM_WITH_VREG_FLAGS},
    {0},
};

const mir_key mir_livein_keys[] = {{.name = "reg"}, {"virtual-reg", .preset = ""}, {0}};

// clang-format off
#define PLACE_KEYS \
    {"type", .preset = "default"}, {"offset", .preset = "0"}, {.name = "size"}, \
    {"alignment", .preset = "1", .kept = true}, {"stack-id", .preset = "default"}
#define SAVE_KEYS {"callee-saved-register", .preset = ""}, {"callee-saved-restored", .preset = "true"}
#define DEBUG_KEYS \
    {"debug-info-variable", .preset = ""}, {"debug-info-expression", .preset = ""}, \
    {"debug-info-location", .preset = ""}

const mir_key mir_stack_keys[] = {
    {.name = "id"}, {"name", .preset = ""}, PLACE_KEYS, SAVE_KEYS, {.name = "local-offset"},
    DEBUG_KEYS, {0}};
const mir_key mir_fixed_stack_keys[] = {
    {.name = "id"}, PLACE_KEYS, {"isImmutable", .preset = "false"},
    {"isAliased", .preset = "false"}, SAVE_KEYS, DEBUG_KEYS, {0}};
const mir_key mir_fixed_spill_keys[] = {{.name = "id"}, PLACE_KEYS, SAVE_KEYS, DEBUG_KEYS, {0}};
// clang-format on

static void narrow(mir_dialect *dialect, uint32_t since, uint32_t until) {
    if (since > dialect->since)
        dialect->since = since;
    if (until && (!dialect->until || until < dialect->until))
        dialect->until = until;
}

/* Only scalars bound a version from above: later ones have lists under some of the old names. */
static void observe_table(mir_dialect *dialect, const tree_node *mapping, const mir_key *keys) {
    for (; keys->name; keys++) {
        const tree_node *value = keys->since || keys->until ? tree_find(mapping, keys->name) : NULL;
        if (value)
            narrow(dialect, keys->since, value->kind == TREE_SCALAR ? keys->until : 0);
    }
}

void mir_dialect_observe(mir_dialect *dialect, const tree_node *keys) {
    observe_table(dialect, keys, mir_function_keys);
    observe_table(dialect, tree_find(keys, "frameInfo"), mir_frame_info_keys);
    for (const tree_node *entry = tree_first(tree_find(keys, "registers"));
         entry && dialect->since < MIR_FIRST_LLVM_WITH_VREG_FLAGS; entry = entry->next)
        observe_table(dialect, entry, mir_register_keys);
    const tree_node *info = tree_find(keys, "machineFunctionInfo");
    for (uint32_t i = 0; i < info_num_keys; i++)
        if (info_keys[i].since && tree_find(info, info_keys[i].name))
            narrow(dialect, info_keys[i].since, 0);
}

uint32_t mir_dialect_version(mir_dialect dialect, uint32_t fallback) {
    if (dialect.until)
        return dialect.since ? dialect.since : MIR_OLDEST_LLVM;
    return fallback && fallback >= dialect.since ? fallback : MIR_NEWEST_LLVM;
}
