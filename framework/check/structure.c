/* Walks a function for the structural rules, and reports the faults that are new. */
#include "check/structure.h"

#include "ir/function.h"
#include "support/text.h"

#include <gcnpipe/host.h>

#include <string.h>

enum { MOST_REPORTS = 8 };

#define BEGINS_WITH(vector, first) \
    ((vector).count >= (first).count && \
     (!(first).count || \
      !memcmp((vector).items, (first).items, (first).count * sizeof *(first).items)))

/* Per id, the instruction of the input. One that is still there has no new fault of its own, unless
 * what it refers to has changed: then NULL. */
static const gcn_instr **find_old_instrs(const inspection *self) {
    if (!self->input || self->input->root != self->fn->root)
        return NULL;
    const ir_body *old = &self->input->body, *new = &self->fn->body;
    if (old->state != new->state || old->info != new->info || new->num_ids < old->num_ids ||
        !BEGINS_WITH(new->vregs, old->vregs) || !BEGINS_WITH(new->frame, old->frame))
        return NULL;
    const gcn_instr **by_id = GCN_NEW(self->arena, const gcn_instr *, new->num_ids);
    for (const gcn_block *at = old->blocks.items; at < old->blocks.items + old->blocks.count; at++)
        for (uint32_t i = 0; i < at->num_instrs; i++)
            by_id[at->instrs[i]->id] = at->instrs[i];
    return by_id;
}

static void inspect(inspection *self) {
    const gcn_instr **old = find_old_instrs(self);
    self->budget = gcn_budget_of(self->fn);
    self->state = gcn_function_state(self->fn);
    for (uint32_t id = 0; id < gcn_function_num_blocks(self->fn); id++) {
        bool ending = false;
        self->block = gcn_function_block(self->fn, id);
        for (uint32_t i = 0; i < self->block->num_instrs; i++) {
            self->instr = self->block->instrs[i];
            uint64_t flags = self->instr->opcode->flags;
            if (flags & (GCN_OP_DEBUG | GCN_OP_UNKNOWN))
                continue;
            if (ending && !(flags & GCN_OP_TERMINATOR) && !(self->instr->flags & GCN_INSTR_BUNDLED))
                fault(self, RULE_TERMINATORS, 0, "follows a terminator");
            ending |= (flags & GCN_OP_TERMINATOR) != 0;
            if (!old || old[self->instr->id] != self->instr)
                inspect_instr(self);
        }
    }
    inspect_registers(self);
    inspect_liveness(self);
}

/* The input is only looked at once the result has a fault, which is rare. */
static void excuse_faults_of_input(inspection *self) {
    gcn_function *input = gcn_function_fork((gcn_function *)self->input);
    inspection earlier = {.fn = input,
                          .target = self->target,
                          .arena = self->arena,
                          .compares = true,
                          .silent = true};
    inspect(&earlier);
    gcn_function_discard(input);
    self->faults = earlier.faults;
    self->input = NULL;
}

void fault(inspection *self, rule broken, uint32_t subject, const char *format, ...) {
    uint64_t key = (uint64_t)broken << 32 | subject;
    if (self->input)
        excuse_faults_of_input(self);
    if (id_map_get(&self->faults, key) != GCN_NONE)
        return;
    id_map_put(&self->faults, self->arena, key, 0);
    if (self->silent || self->reported++ >= MOST_REPORTS)
        return;
    text_buffer text = {.arena = self->arena};
    text_format(&text, "bb.%u", self->block->number);
    if (self->instr)
        text_format(&text, ": '%s'", quote_instr(self->fn, self->instr, self->arena));
    text_add_char(&text, ' ');
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    gcn_function_report(self->fn, GCN_ERROR, self->instr, "%s", text_string(&text));
}

const char *operand_name(const inspection *self, const gcn_operand *operand) {
    return gcn_pieces_format(self->fn, gcn_operand_span(operand), self->arena);
}

gcn_status gcn_check_structure_since(const gcn_function *before, gcn_function *after) {
    inspection self = {.fn = after,
                       .target = gcn_function_target(after),
                       .arena = gcn_arena_create(after->private),
                       .input = before,
                       .compares = before != NULL};
    inspect(&self);
    gcn_arena_free(self.arena);
    return self.reported ? GCN_FAILED : GCN_OK;
}

gcn_status gcn_check_structure(gcn_function *fn) {
    return gcn_check_structure_since(NULL, fn);
}
