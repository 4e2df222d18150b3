/* Rules, which give properties and timing to the opcodes whose names match a pattern. */
#include "target/description.h"

#include <string.h>

enum { KEEP = INT32_MAX, ADDRESS_LIMIT = 16 };

typedef struct rule {
    uint64_t condition, flags;
    uint32_t pipe, busy, latency, data, role, table; /* or KEEP */
    uint32_t times;                                  /* 0: the width of the data */
} rule;

/* '*' is any text and '?' any character. fnmatch would be most of the time that loading takes. */
static bool matches(const char *pattern, const char *name) {
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (*pattern == *name || *pattern == '?') {
            pattern++;
            name++;
        } else if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
            if (!*pattern)
                return true;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

/* The first field is the offset, and all that precedes it but the data is the address. */
static void locate_address(gcn_opcode *opcode, uint32_t data) {
    const uint64_t both = GCN_OP_LOAD | GCN_OP_STORE;
    uint32_t offset = 0;
    while (offset < opcode->num_operands && opcode->operands[offset].reg_class)
        offset++;
    if ((opcode->flags & both) == both || offset == opcode->num_operands || offset >= ADDRESS_LIMIT)
        return;
    opcode->address_operands = (uint16_t)(((1U << offset) - 1) & ~(1U << data));
    opcode->offset_operand = opcode->address_operands ? (uint16_t)offset : 0;
}

static uint32_t data_width(const opcode_entry *entry) {
    const gcn_opcode *opcode = &entry->opcode;
    const gcn_class *data =
        entry->data < opcode->num_operands ? opcode->operands[entry->data].reg_class : NULL;
    return data ? data->pieces : 1;
}

static void apply(const rule *self, opcode_entry *entry) {
    gcn_opcode *opcode = &entry->opcode;
    opcode->flags |= self->flags;
    if (self->data != KEEP) {
        entry->data = self->data;
        locate_address(opcode, self->data);
    }
    if (self->role != KEEP)
        entry->role = (opcode_role)self->role;
    if (self->table != KEEP)
        entry->truth_table = self->table;
    if (self->pipe != KEEP)
        opcode->pipe = (gcn_pipe)self->pipe;
    if (self->latency != KEEP)
        opcode->latency = (uint16_t)self->latency;
    uint32_t busy = self->busy == KEEP ? opcode->busy : self->busy;
    busy *= self->times ? self->times : data_width(entry);
    opcode->busy = busy < UINT16_MAX ? (uint16_t)busy : UINT16_MAX;
}

/* Returns whether any opcode matched. */
static bool apply_to_matches(const processor *cpu, const rule *self, const char *pattern) {
    const uint64_t pairs = letter_pairs(pattern);
    bool any = false;
    for (uint32_t i = 0; i < cpu->opcodes.count; i++) {
        if (pairs & ~cpu->opcode_pairs.items[i])
            continue;
        opcode_entry *entry = cpu->opcodes.items[i];
        if ((entry->opcode.flags & self->condition) == self->condition &&
            matches(pattern, entry->opcode.name)) {
            apply(self, entry);
            any = true;
        }
    }
    return any;
}

static const char *const pipes[GCN_PIPE_COUNT] = {"none", "salu", "valu", "mfma",
                                                  "smem", "lds",  "vmem"};
static const char *const roles[OPCODE_ROLES] = {
    "none",          "implicit_def",     "bundle",      "phi",       "end_program",
    "hint",          "sched_barrier",    "carries_up",  "packed",    "packed_move",
    "lane_spill",    "lane_reload",      "write_lane",  "read_lane", "read_first_lane",
    "first_set_bit", "whole_wave_move",  "mask_gate",   "save_exec", "mask_copy",
    "clear_bit",     "enter_whole_wave", "lds_by_lane", "sets_index"};

static gcn_status take_choice(statement *words, const char *what, const char *const *names,
                              uint32_t count, uint32_t *choice) {
    for (*choice = 0; *choice < count; ++*choice)
        if (accept_word(words, names[*choice]))
            return GCN_OK;
    char *name;
    return take_word(words, what, &name)
               ? GCN_FAILED
               : refuse(words, "unknown %s '%s'", what + strlen("a "), name);
}

static gcn_status take_effect(statement *words, rule *self) {
    if (accept_word(words, "is"))
        return take_properties(words, &self->flags);
    if (accept_word(words, "pipe"))
        return take_choice(words, "a pipe", pipes, GCN_PIPE_COUNT, &self->pipe);
    if (accept_word(words, "role"))
        return take_choice(words, "a role", roles, OPCODE_ROLES, &self->role);
    if (accept_word(words, "table"))
        return take_number(words, 0, 0xf, &self->table);
    if (accept_word(words, "busy"))
        return take_number(words, 0, UINT16_MAX, &self->busy);
    if (accept_word(words, "latency"))
        return take_number(words, 0, UINT16_MAX, &self->latency);
    if (accept_word(words, "data"))
        return take_number(words, 0, ADDRESS_LIMIT - 1, &self->data);
    if (accept_word(words, "times")) {
        self->times = 0;
        return accept_word(words, "width") ? GCN_OK : take_number(words, 1, 1024, &self->times);
    }
    return refuse(
        words,
        "expected 'is', 'data', 'role', 'table', 'pipe', 'busy', 'latency' or 'times', found '%s'",
        words->next++->text);
}

/* for PATTERN... [if PROPERTY...]: EFFECT... */
gcn_status read_rule(description *self, statement *words) {
    rule parsed = {.pipe = KEEP,
                   .busy = KEEP,
                   .latency = KEEP,
                   .data = KEEP,
                   .role = KEEP,
                   .table = KEEP,
                   .times = 1};
    statement patterns = *words;
    while (has_word(words) && strcmp(words->next->text, "if") != 0)
        words->next++;
    const word *end = words->next;
    if ((accept_word(words, "if") && take_properties(words, &parsed.condition)) ||
        expect_word(words, ":"))
        return GCN_FAILED;
    while (has_word(words))
        if (take_effect(words, &parsed))
            return GCN_FAILED;

    while (patterns.next < end) {
        const char *pattern = patterns.next++->text;
        if (!apply_to_matches(self->cpu, &parsed, pattern) && !self->in_prelude)
            return refuse(&patterns, "no opcode matches '%s'", pattern);
    }
    return GCN_OK;
}
