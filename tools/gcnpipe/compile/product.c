/* Emitted code as the product, and the figures that its metadata gives. */
#include "compile/steps.h"
#include "system/output.h"

static void note_emitted(const compilation *self, outcome *record, const kernel_metadata *kernel) {
    record->is_emitted = true;
    record->emitted = metadata_usage(kernel, self->target);
    record->emitted.lds_at_launch = record->lds_at_launch;
    record->emitted.lds_spills = record->lds_spills;
    const uint32_t launch_lds = pipeline_settings_of(self->pipeline, record->name)->launch_lds;
    record->emitted.lds += launch_lds == GCN_NONE ? 0 : launch_lds;
    /* Beside AGPRs, the metadata rounds the VGPRs up. */
    const call_node *side = record->fallback ? record->baseline : record->ours;
    if (side && record->emitted.agprs)
        record->emitted.vgprs = side->usage.vgprs;
    if (!record->limits.workgroup.max)
        record->limits = metadata_limits(kernel, self->target);
    record->emitted.occupancy = occupancy_within(self->target, record->limits, &record->emitted);
}

static gcn_status link_product(compilation *self) {
    const char *object = workspace_path(&self->work, "patched.o");
    if (output_write(self->context, object, self->product.bytes, self->product.length) != GCN_OK)
        return GCN_FAILED;
    const char *linked = link_code_object(&self->tools, object);
    return linked ? file_read(&self->product, self->context, self->arena, linked) : GCN_FAILED;
}

gcn_status take_product(compilation *self, blob code, const kernel_list *kernels) {
    for (uint32_t i = 0; i < kernels->count; i++)
        note_emitted(self, outcome_named(self, kernels->items[i].name), &kernels->items[i]);
    self->product = code;
    return self->output_kind == FILE_CODE_OBJECT ? link_product(self) : GCN_OK;
}

bool wants_result(const compilation *self) {
    return self->options->wants_result || pipeline_has_expectations(self->pipeline);
}

const call_node **measure_final_code(compilation *self, gcn_module *final) {
    for (uint32_t i = 0; i < gcn_module_num_functions(final); i++)
        gcn_function_set_state(gcn_module_function(final, i), stage_entry_state(STAGE_PRE_EMIT));
    return call_graph_add_module(&(call_graph){.arena = self->arena}, final);
}

/* The metadata has the last word on a kernel, but for the VGPRs that it rounds up. */
void take_result(compilation *self, gcn_module *final, const call_node *const *nodes) {
    const uint32_t count = gcn_module_num_functions(final);
    gcn_usage *usage = GCN_NEW(self->arena, gcn_usage, count);
    for (uint32_t i = 0; i < count; i++) {
        outcome *record = outcome_named(self, nodes[i]->name);
        record->emitted.instructions = nodes[i]->usage.instructions;
        if (record->emitted.agprs)
            record->emitted.vgprs = nodes[i]->usage.vgprs;
        record->emitted.occupancy =
            occupancy_within(self->target, record->limits, &record->emitted);
        usage[i] = record->is_emitted ? record->emitted : nodes[i]->usage;
    }
    self->result = final;
    self->result_usage = usage;
}
