/* From the last stage to assembly, an object or a code object, with true figures in its metadata.
 */
#include "compile/steps.h"
#include "system/output.h"
#include "llvm/metadata.h"

#include <gcnpipe/info.h>

static bool correct(metadata_number *number, uint32_t value) {
    bool differs = number->value != value;
    number->value = value;
    return differs;
}

/* llc counts a spill as it lowers it, so a resumed one misses those that were lowered before. */
static bool restore_spill_counts(kernel_metadata *kernel, const program *resumed) {
    gcn_function *fn = gcn_module_find(resumed->module, kernel->name);
    if (!fn)
        return false;
    const gcn_usage *usage = gcn_usage_of(fn);
    if (resumed->file.at < CUT_LATE)
        return correct(&kernel->numbers[METADATA_SGPR_SPILLS], usage->sgpr_spills);
    /* By now a spill looks like a write to a lane that the kernel itself asks for. */
    uint32_t sgpr_spills = gcn_info_int(fn, "hasSpilledSGPRs") ? usage->sgpr_spills : 0;
    bool changed = correct(&kernel->numbers[METADATA_SGPR_SPILLS], sgpr_spills);
    return correct(&kernel->numbers[METADATA_VGPR_SPILLS], usage->vgpr_spills) || changed;
}

static void note_emitted(compilation *self, const kernel_metadata *kernel) {
    const metadata_number *numbers = kernel->numbers;
    outcome *record = outcome_named(self, kernel->name);
    record->is_emitted = true;
    record->emitted =
        (gcn_usage){.vgprs = numbers[METADATA_VECTORS].value - numbers[METADATA_AGPRS].value,
                    .agprs = numbers[METADATA_AGPRS].value,
                    .sgprs = numbers[METADATA_SGPRS].value,
                    .vgpr_spills = numbers[METADATA_VGPR_SPILLS].value,
                    .sgpr_spills = numbers[METADATA_SGPR_SPILLS].value,
                    .scratch = numbers[METADATA_SCRATCH].value,
                    .lds = numbers[METADATA_LDS].value};
    if (!record->limits.workgroup.max)
        record->limits.workgroup = (gcn_range){1, numbers[METADATA_MAX_WORKGROUP].value};
    record->emitted.occupancy = occupancy_within(self->target, record->limits, &record->emitted);
}

static gcn_status link_product(compilation *self) {
    const char *object = workshop_path(&self->shop, "patched.o");
    if (output_write(self->context, object, self->product.bytes, self->product.length) != GCN_OK)
        return GCN_FAILED;
    const char *linked = link_code_object(&self->tools, object);
    return linked ? file_read(&self->product, self->context, self->arena, linked) : GCN_FAILED;
}

/* `resumed` is the program that `input` holds, if llc is to start after spills were lowered. */
static gcn_status produce(compilation *self, llc_file input, uint32_t flags,
                          const program *resumed) {
    llc_file code;
    const cut to = self->output_kind == FILE_ASSEMBLY ? CUT_ASSEMBLY : CUT_OBJECT;
    if (llc_translate(&code, &self->llc, input, to, flags) != GCN_OK ||
        file_read(&self->product, self->context, self->arena, code.path) != GCN_OK)
        return GCN_FAILED;
    kernel_list kernels = metadata_read(self->arena, self->product);
    bool changed = false;
    for (uint32_t i = 0; i < kernels.count; i++) {
        if (resumed)
            changed |= restore_spill_counts(&kernels.items[i], resumed);
        note_emitted(self, &kernels.items[i]);
    }
    if (changed)
        self->product = metadata_write(self->arena, self->product, &kernels);
    return self->output_kind == FILE_CODE_OBJECT ? link_product(self) : GCN_OK;
}

static gcn_status produce_from(compilation *self, program *code, uint32_t flags) {
    if ((code->file.at >= CUT_ALLOCATED && refuse_virtual_registers(self, code) != GCN_OK) ||
        program_store(self, code) != GCN_OK)
        return GCN_FAILED;
    return produce(self, code->file, flags, code->file.at >= CUT_SPILLS_LOWERED ? code : NULL);
}

/* The metadata has the last word on a kernel, but for the VGPRs that it counts together with AGPRs
 * and so rounds up. */
static gcn_status describe_result(compilation *self, gcn_module *final) {
    call_node *nodes = NULL;
    if (call_graph_build(&nodes, self->context, self->arena, final, self->options->jobs) != GCN_OK)
        return GCN_FAILED;
    gcn_usage *usage = GCN_NEW(self->arena, gcn_usage, gcn_module_num_functions(final));
    for (uint32_t i = 0; i < gcn_module_num_functions(final); i++) {
        outcome *record = outcome_of(self, nodes[i].fn);
        record->emitted.instructions = nodes[i].usage.instructions;
        if (record->emitted.agprs)
            record->emitted.vgprs = nodes[i].usage.vgprs;
        record->emitted.occupancy =
            occupancy_within(self->target, record->limits, &record->emitted);
        usage[i] = record->is_emitted ? record->emitted : nodes[i].usage;
    }
    self->result = final;
    self->result_usage = usage;
    return GCN_OK;
}

/* Where llc wins throughout, its run is repeated uncut, so that the output is its own to the byte.
 */
static gcn_status emit_the_better(compilation *self) {
    program *chosen = NULL;
    if (choose_code(&chosen, self) != GCN_OK)
        return GCN_FAILED;
    gcn_status status =
        chosen != &self->baseline
            ? produce_from(self, chosen, 0)
            : produce(self, self->original, LLC_UNCUT, self->start >= CUT_LATE ? chosen : NULL);
    return status == GCN_OK ? describe_result(self, chosen->module) : GCN_FAILED;
}

gcn_status emit_code(compilation *self) {
    if (needs_baseline(self))
        return emit_the_better(self);
    const uint32_t flags = runs_any_stage(self) ? 0 : LLC_UNCUT;
    if (produce_from(self, &self->ours, flags) != GCN_OK)
        return GCN_FAILED;
    if (!self->options->wants_result && !pipeline_has_expectations(self->pipeline))
        return GCN_OK;
    if (program_advance(self, &self->ours, CUT_FINAL, flags | LLC_SILENT) != GCN_OK ||
        program_load(self, &self->ours) != GCN_OK)
        return GCN_FAILED;
    return describe_result(self, self->ours.module);
}
