/* The pass of a rule set: a peephole optimiser that joins instructions by their values rather than
 * by adjacency, after Davidson and Fraser ("Code Selection through Object Code Optimization",
 * 1984).
 *
 *     %1 = V_XOR_B32 %a, %b                 %2 = V_MUL_F32 ...
 *     %2 = V_MUL_F32 ...          ---->     %3 = V_XAD_U32 %a, %b, %c
 *     %3 = V_ADD_U32 %1, %c
 *
 * It walks each block from the top (values.c). At each instruction, the root, an index gives the
 * rules that may end there. A rule is matched backwards from the root (match.c), its replacement is
 * drafted (plan.c) and checked against the live values (safety.c), and then takes the root's place
 * (replace.c), where the walk goes on. On request it explains why a rule did not fire. */
#include "analysis/repair_flags.h"
#include "rules/index.h"
#include "rules/matcher.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A block that has changed is walked again: an instruction whose results have lost uses since it
 * was passed may match now. So is one in which a rule has waited for a longer pattern. */
enum { MOST_WALKS = 12, REWRITES_PER_INSTRUCTION = 16 };

typedef struct rewriter {
    gcn_function *fn;
    const rule_set *set;
    uint32_t *hits;
    matcher *match;
    gcn_id_vector candidates;

    /* The block at hand */
    uint32_t walk; /* from 0 */
    uint64_t rewrites_left;
    bool walks_again;
} rewriter;

/* Candidates */

static void add_candidates(rewriter *self, uint64_t key) {
    uint32_t bucket = id_map_get(&self->set->bucket_of_key, key);
    for (uint32_t i = 0; bucket != GCN_NONE && i < self->set->buckets.items[bucket].count; i++)
        GCN_PUSH(self->match->values.function_arena, &self->candidates,
                 self->set->buckets.items[bucket].items[i]);
}

static bool may_be_root(const rule_set *set, const gcn_instr *instr) {
    return instr->opcode->index != GCN_NONE &&
           gcn_bits_test(set->root_opcodes, instr->opcode->index);
}

static void find_candidates(rewriter *self, const node *root) {
    const gcn_instr *instr = root->instr;
    const gcn_opcode *opcode = instr->opcode;
    self->candidates.count = 0;
    if (!root->is_plain || !may_be_root(self->set, instr))
        return;
    add_candidates(self, plain_key(opcode));
    for (uint32_t i = 0; i < opcode->num_operands; i++)
        if (instr->operands[i].kind == GCN_OPERAND_IMM)
            add_candidates(self, constant_key(opcode, wrap_immediate(instr->operands[i].imm,
                                                                     &opcode->operands[i])));
    for (const value_link *link = root->links; link < root->links + root->num_links; link++)
        if (link->role == LINK_READ && link->held->writer)
            add_candidates(self, producer_key(opcode, link->held->writer->instr->opcode));
    if (self->candidates.count > 1)
        qsort(self->candidates.items, self->candidates.count, sizeof(uint32_t), compare_ids);
}

/* The position of the first rule that can fire now, or GCN_NONE. One that may fire in a later walk
 * keeps those after it from firing. */
static uint32_t find_match(rewriter *self, node *root) {
    find_candidates(self, root);
    const uint32_t *positions = self->candidates.items;
    for (uint32_t i = 0; i < self->candidates.count; i++) {
        if (i && positions[i] == positions[i - 1])
            continue;
        self->match->only_probes = self->walk < self->set->first_walk[positions[i]];
        if (match_rule(self->match, self->set->rules.items[positions[i]], root)) {
            self->walks_again = true;
            return self->match->only_probes ? GCN_NONE : positions[i];
        }
    }
    return GCN_NONE;
}

/* Rewriting */

static gcn_status walk_block(rewriter *self) {
    block_values *values = &self->match->values;
    self->walks_again = false;
    for (node *next; (next = values_next(values));) {
        const uint32_t found = find_match(self, next);
        if (found == GCN_NONE) {
            values_pass(values, next);
            continue;
        }
        if (!self->rewrites_left--)
            return gcn_function_fail(self->fn, next->instr,
                                     "rule '%s' keeps firing on what has been rewritten already",
                                     self->set->rules.items[found]->name.text);
        apply_match(self->match);
        self->hits[found]++;
    }
    return GCN_OK;
}

static gcn_status rewrite_block(rewriter *self, uint32_t block) {
    block_values *values = &self->match->values;
    values_begin(values, block);
    self->rewrites_left = REWRITES_PER_INSTRUCTION * (uint64_t)values->ahead.count;
    for (self->walk = 0;; self->walk++) {
        if (walk_block(self))
            return GCN_FAILED;
        if (!self->walks_again || self->walk + 1 == MOST_WALKS)
            break;
        values_restart(values);
    }
    values_end(values);
    return GCN_OK;
}

static void prepare(rewriter *self, gcn_arena *arena) {
    self->match = GCN_NEW(arena, matcher, 1);
    values_init(&self->match->values, self->fn, arena);
}

static bool has_root(const rule_set *set, const gcn_block *block) {
    for (uint32_t i = 0; i < block->num_instrs; i++)
        if (may_be_root(set, block->instrs[i]))
            return true;
    return false;
}

static gcn_status rewrite_blocks(rewriter *self, gcn_arena *arena) {
    bool *has_changed = GCN_NEW(arena, bool, gcn_function_num_blocks(self->fn));
    for (uint32_t id = 0; id < gcn_function_num_blocks(self->fn); id++) {
        if (!has_root(self->set, gcn_function_block(self->fn, id)))
            continue;
        if (!self->match)
            prepare(self, arena);
        if (rewrite_block(self, id))
            return GCN_FAILED;
        has_changed[id] = self->walk > 0; /* a block that changes is walked again */
    }
    if (self->match && gcn_editor_apply(self->match->values.editor))
        gcn_repair_flags_locally(self->fn, self->match->values.liveness, has_changed);
    return GCN_OK;
}

/* Explaining */

/* `subject` is a register as MIR spells it, with or without its sub-register. */
static bool has_result(const gcn_function *fn, const gcn_instr *instr, const char *subject,
                       gcn_arena *arena) {
    const size_t length = strlen(subject);
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        if (!gcn_operand_writes(&instr->operands[i]))
            continue;
        const char *name = gcn_pieces_format(fn, gcn_operand_span(&instr->operands[i]), arena);
        if (strncmp(name, subject, length) == 0 && (!name[length] || name[length] == '.'))
            return true;
    }
    return false;
}

static bool ends_in(const rule *self, const gcn_opcode *opcode) {
    for (uint32_t i = 0; i < root_of(self)->opcodes.count; i++)
        if (root_of(self)->opcodes.items[i] == opcode)
            return true;
    return false;
}

static void explain_at(rewriter *self, node *root, const char *subject) {
    const gcn_instr *instr = root->instr;
    gcn_arena *arena = self->match->values.arena;
    const bool is_named = has_result(self->fn, instr, subject, arena);
    if (!is_named && fnmatch(subject, instr->opcode->name, 0) != 0)
        return;
    for (uint32_t i = 0; i < self->set->rules.count; i++) {
        const rule *tried = self->set->rules.items[i];
        if (!ends_in(tried, instr->opcode) && (!is_named || may_be_root(self->set, instr)))
            continue;
        const char *reason = match_rule(self->match, tried, root)
                                 ? "the block has been walked as often as it may be"
                                 : self->match->reason;
        gcn_function_report(self->fn, GCN_NOTE, instr,
                            "in '%s', rule '%s' does not fire at '%s': %s",
                            gcn_function_name(self->fn), tried->name.text,
                            gcn_instr_format(self->fn, instr, arena), reason);
    }
}

static void explain(rewriter *self, const char *subject) {
    block_values *values = &self->match->values;
    self->match->explains = true;
    for (uint32_t block = 0; block < gcn_function_num_blocks(self->fn); block++) {
        values_begin(values, block);
        for (node *next; (next = values_next(values)); values_pass(values, next))
            explain_at(self, next, subject);
    }
}

gcn_status rewrite_function(const gcn_run *run) {
    const rule_run *job = run->data;
    rewriter self = {.fn = run->function, .set = job->set, .hits = job->hits};
    if (rewrite_blocks(&self, run->scratch))
        return GCN_FAILED;
    if (*run->options[0].text) {
        prepare(&self, run->scratch);
        explain(&self, run->options[0].text);
    }
    return GCN_OK;
}
