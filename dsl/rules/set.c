/* Makes a pass of some rules: their order, the check for overlap, and the index. */
#include "rules/index.h"
#include "rules/rule.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_WAIT = 3 }; /* walks */

static const gcn_option options[] = {
    {.name = "why",
     .type = GCN_TYPE_STRING,
     .preset = "",
     .help = "say why no rule fires at the instructions with this result or opcode"}};

/* The longer pattern goes first, then the guarded one. Where the rules stand decides nothing. */
static int by_priority(const void *left, const void *right) {
    const rule *a = *(rule *const *)left, *b = *(rule *const *)right;
    if (a->pattern.count != b->pattern.count)
        return a->pattern.count > b->pattern.count ? -1 : 1;
    if (!a->guards.count != !b->guards.count)
        return a->guards.count ? -1 : 1;
    return strcmp(a->name.text, b->name.text);
}

static void file_under(rule_set *self, gcn_arena *arena, uint64_t key, uint32_t position) {
    uint32_t bucket = id_map_get(&self->bucket_of_key, key);
    if (bucket == GCN_NONE) {
        bucket = self->buckets.count;
        GCN_PUSH(arena, &self->buckets, (gcn_id_vector){0});
        id_map_put(&self->bucket_of_key, arena, key, bucket);
    }
    GCN_PUSH(arena, &self->buckets.items[bucket], position);
}

static void file_rule(rule_set *self, gcn_arena *arena, uint32_t position,
                      const gcn_opcode *opcode) {
    const rule *filed = self->rules.items[position];
    const rule_instr *root = root_of(filed);
    gcn_bits_set(self->root_opcodes, opcode->index);
    for (uint32_t i = 0; i < opcode->num_operands; i++) {
        const term *named = &root->terms.items[i];
        if (named->kind == TERM_CONSTANT &&
            (named->constant || opcode->operands[i].immediates != GCN_IMMEDIATES_FIELD)) {
            file_under(self, arena, constant_key(opcode, named->constant), position);
            return;
        }
    }
    if (filed->pattern.count == 1) {
        file_under(self, arena, plain_key(opcode), position);
        return;
    }
    /* Only the root is there to read the result of the instruction before it. */
    const rule_instr *producer = root - 1;
    for (uint32_t i = 0; i < producer->opcodes.count; i++)
        file_under(self, arena, producer_key(opcode, producer->opcodes.items[i]), position);
}

/* Takes the walk after `walk` for the earliest one in which to replace an inner instruction. */
static void reserve_inner(uint8_t *free_from, const rule *longer, uint32_t walk) {
    for (const rule_instr *instr = longer->pattern.items; instr < root_of(longer); instr++)
        for (uint32_t i = 0; i < instr->opcodes.count; i++) {
            uint8_t *earliest = &free_from[instr->opcodes.items[i]->index];
            if (*earliest <= walk)
                *earliest = walk < LONGEST_WAIT ? walk + 1 : LONGEST_WAIT;
        }
}

/* A rule would take its root before the walk has come to the end of a longer pattern that has this
 * instruction inside. So it waits until that rule has had its turn. */
static void find_first_walks(rule_set *self, gcn_arena *arena, const gcn_target *target) {
    rule *const *rules = self->rules.items;
    uint8_t *free_from = GCN_NEW(arena, uint8_t, target->num_opcodes);
    uint8_t *walks = self->first_walk = GCN_NEW(arena, uint8_t, self->rules.count);
    for (uint32_t i = 0, longer = 0; i < self->rules.count; i++) {
        for (; rules[longer]->pattern.count > rules[i]->pattern.count; longer++)
            reserve_inner(free_from, rules[longer], walks[longer]);
        const rule_instr *root = root_of(rules[i]);
        for (uint32_t k = 0; k < root->opcodes.count; k++)
            if (walks[i] < free_from[root->opcodes.items[k]->index])
                walks[i] = free_from[root->opcodes.items[k]->index];
    }
}

static void report_overlaps(reporter *errors, const word *name, const rule_list *rules) {
    for (uint32_t i = 1; i < rules->count && !reporter_is_full(errors); i++) {
        for (uint32_t k = 0; k < i; k++) {
            const word *first = &rules->items[k]->name, *second = &rules->items[i]->name;
            if (!rules_overlap(rules->items[k], rules->items[i]))
                continue;
            complain(errors, second->at,
                     "in '%s', rules '%s' and '%s' match the same code; tell them apart with a "
                     "'where', or call them one after the other",
                     name->text, second->text, first->text);
            add_note(errors, first->at, "the other rule is here");
            break;
        }
    }
}

rule_set *create_rule_set(const scope *names, const word *name, rule_list rules) {
    gcn_arena *arena = names->errors->arena;
    rule_set *self = GCN_NEW(arena, rule_set, 1);
    self->pass = (gcn_pass){.size = sizeof(gcn_pass),
                            .name = name->text,
                            .run = rewrite_function,
                            .options = options,
                            .num_options = GCN_COUNT_OF(options)};
    if (rules.count > MOST_RULES) {
        complain(names->errors, name->at, "a set may have at most %d rules", MOST_RULES);
        return self;
    }
    if (rules.count)
        qsort(rules.items, rules.count, sizeof *rules.items, by_priority);
    for (uint32_t i = 0; i < rules.count; i++)
        if (!rules.items[i]->is_disabled && (!i || rules.items[i] != rules.items[i - 1]))
            GCN_PUSH(arena, &self->rules, rules.items[i]);
    report_overlaps(names->errors, name, &self->rules);

    find_first_walks(self, arena, names->target);
    self->root_opcodes = gcn_bits_new(arena, names->target->num_opcodes);
    for (uint32_t i = 0; i < self->rules.count; i++) {
        const rule_instr *root = root_of(self->rules.items[i]);
        self->pass.contract.forbids |= self->rules.items[i]->forbids;
        for (uint32_t k = 0; k < root->opcodes.count; k++)
            file_rule(self, arena, i, root->opcodes.items[k]);
    }
    return self;
}
