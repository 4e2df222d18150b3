/* A pass that moves each constant down to its first use, so that it holds no register before. */
#include <gcnpipe/gcnpipe.h>

static bool sets_constant(const gcn_instr *instr) {
    return instr->opcode->flags & GCN_OP_MOVE && instr->num_operands > 1 &&
           instr->operands[0].vreg != GCN_NONE && instr->operands[1].kind == GCN_OPERAND_IMM;
}

/* The analysis. By instruction id: how many others lie between a constant and the next mention of
 * its register in the same region. Within a region, exec does not change. */
static const void *compute_gaps(gcn_function *fn, gcn_arena *arena) {
    uint32_t *gaps = GCN_NEW(arena, uint32_t, gcn_function_num_ids(fn));
    uint32_t *mention = GCN_NEW(arena, uint32_t, gcn_function_num_vregs(fn));
    uint32_t *mention_region = GCN_NEW(arena, uint32_t, gcn_function_num_vregs(fn));
    const gcn_regions *all = gcn_regions_of(fn);
    for (uint32_t r = 1; r <= all->count; r++) {
        const gcn_region *region = &all->regions[r - 1];
        for (uint32_t at = region->end; at-- > region->begin;) {
            const gcn_instr *instr = gcn_function_block(fn, region->block)->instrs[at];
            if (sets_constant(instr) && mention_region[instr->operands[0].vreg] == r)
                gaps[instr->id] = mention[instr->operands[0].vreg] - at - 1;
            for (uint32_t i = 0; i < instr->num_operands; i++) {
                uint32_t vreg = instr->operands[i].vreg;
                if (vreg != GCN_NONE && !(instr->opcode->flags & GCN_OP_DEBUG)) {
                    mention[vreg] = at;
                    mention_region[vreg] = r;
                }
            }
        }
    }
    return gaps;
}

static const gcn_analysis gap_analysis = {
    .size = sizeof(gcn_analysis), .name = "constant_gaps", .compute = compute_gaps};

static gcn_value longest_gap(gcn_function *fn) {
    const uint32_t *gaps = gcn_analysis_get(fn, &gap_analysis);
    int64_t longest = 0;
    for (uint32_t id = 0; id < gcn_function_num_ids(fn); id++)
        longest = gaps[id] > longest ? gaps[id] : longest;
    return (gcn_value){.integer = longest};
}

static gcn_status sink_constants(const gcn_run *run) {
    gcn_function *fn = run->function;
    const uint32_t *gaps = gcn_analysis_get(fn, &gap_analysis);
    uint32_t moved = 0;
    for (uint32_t b = 0; b < gcn_function_num_blocks(fn); b++) {
        const gcn_block *block = gcn_function_block(fn, b);
        const gcn_instr **order =
            gcn_arena_copy(run->scratch, block->instrs, block->num_instrs, sizeof *order);
        for (uint32_t at = 0; at < block->num_instrs; at++) {
            const gcn_instr *constant = block->instrs[at];
            if (gaps[constant->id] <= run->options[0].integer)
                continue;
            const gcn_instr *user = block->instrs[at + gaps[constant->id] + 1];
            uint32_t place = at; /* earlier moves can only have shifted it up */
            while (order[place] != constant)
                place--;
            for (; order[place + 1] != user; place++)
                order[place] = order[place + 1];
            order[place] = constant;
            moved++;
        }
        gcn_block_set_instrs(fn, b, order, block->num_instrs);
    }
    gcn_function_report(fn, GCN_REMARK, NULL, "sink_constants moved %u constants", moved);
    return GCN_OK;
}

static const gcn_option options[] = {
    {"beyond", GCN_TYPE_INT, "4", "leave constants that are this near their use", NULL, 0, 1000}};

static const gcn_pass pass = {.size = sizeof(gcn_pass),
                              .name = "sink_constants",
                              .help = "moves constants down to their first use",
                              .run = sink_constants,
                              .options = options,
                              .num_options = GCN_COUNT_OF(options),
                              .contract = {.forbids = GCN_STATE_SGPRS_ASSIGNED}};

static const gcn_metric metric = {.size = sizeof(gcn_metric),
                                  .type = GCN_TYPE_INT,
                                  .name = "constant_gap",
                                  .help = "most instructions between a constant and its use",
                                  .measure = longest_gap};

static gcn_status install(gcn_context *context) {
    return gcn_register_pass(context, &pass) || gcn_register_metric(context, &metric) ||
           gcn_register_analysis(context, &gap_analysis);
}

GCN_PLUGIN("sink_constants", install);
