/* Where patterns come from, and what is said of them. */
#include "pattern.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GROUP_COUNT = 1 << 16, MAX_GROUPS = 256 };

static const struct {
    const char *name;
    uint32_t kind;
} KINDS[] = {{"alu", GCN_KIND_ALU},
             {"valu", GCN_KIND_VALU},
             {"salu", GCN_KIND_SALU},
             {"mfma", GCN_KIND_MFMA},
             {"trans", GCN_KIND_TRANS},
             {"vmem", GCN_KIND_VMEM},
             {"vmem_read", GCN_KIND_VMEM_READ},
             {"vmem_write", GCN_KIND_VMEM_WRITE},
             {"ds", GCN_KIND_DS},
             {"ds_read", GCN_KIND_DS_READ},
             {"ds_write", GCN_KIND_DS_WRITE},
             {"smem", GCN_KIND_SMEM}};

static char *trimmed(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static bool names_an_opcode(const gcn_target *target, const char *glob) {
    for (uint32_t i = 0; i < target->num_opcodes; i++)
        if (fnmatch(glob, gcn_opcode_at(target, i)->name, 0) == 0)
            return true;
    return false;
}

static gcn_status add_alternative(pattern_group *group, gcn_function *fn, const char *name,
                                  gcn_arena *arena) {
    for (size_t i = 0; i < GCN_COUNT_OF(KINDS); i++)
        if (strcmp(name, KINDS[i].name) == 0) {
            group->kinds |= KINDS[i].kind;
            return GCN_OK;
        }
    if (!names_an_opcode(gcn_function_target(fn), name))
        return gcn_function_fail(fn, NULL,
                                 "order: '%s' is no kind of instruction (such as 'valu' or "
                                 "'ds_read') and matches no opcode",
                                 name);
    GCN_PUSH(arena, &group->globs, name);
    return GCN_OK;
}

static gcn_status parse_group(pattern_group *group, gcn_function *fn, char *text,
                              gcn_arena *arena) {
    char *rest = text;
    long count = strtol(text, &rest, 10);
    if (count < 1 || count > MAX_GROUP_COUNT || !isspace((unsigned char)*rest))
        return gcn_function_fail(
            fn, NULL,
            "order: expected a count from 1 to %d and a class, as in '2 ds_read', not '%s'",
            MAX_GROUP_COUNT, text);
    group->count = (uint32_t)count;
    group->text = gcn_arena_format(arena, "%s", trimmed(rest));
    while (rest)
        if (add_alternative(group, fn, trimmed(strsep(&rest, "|")), arena))
            return GCN_FAILED;
    return GCN_OK;
}

gcn_status pattern_parse(pattern *out, gcn_function *fn, const char *text, gcn_arena *arena) {
    *out = (pattern){.repeats = true};
    char *rest = trimmed(gcn_arena_string(arena, text, strlen(text)));
    for (rest = *rest ? rest : NULL; rest;) {
        pattern_group group = {0};
        if (out->groups.count == MAX_GROUPS)
            return gcn_function_fail(fn, NULL, "order: more than %d groups", MAX_GROUPS);
        if (parse_group(&group, fn, trimmed(strsep(&rest, ",")), arena))
            return GCN_FAILED;
        GCN_PUSH(arena, &out->groups, group);
    }
    return GCN_OK;
}

bool pattern_group_takes(const pattern_group *group, const gcn_instr *instr) {
    if (gcn_instr_kinds(instr) & group->kinds)
        return true;
    for (uint32_t i = 0; i < group->globs.count; i++)
        if (fnmatch(group->globs.items[i], instr->opcode->name, 0) == 0)
            return true;
    return false;
}

void pattern_report(const pattern *rule, gcn_function *fn) {
    for (uint32_t i = 0; i < rule->groups.count; i++) {
        const pattern_group *group = &rule->groups.items[i];
        if (group->source && group->placed < group->count)
            gcn_function_report(fn, GCN_WARNING, group->source,
                                "this group asks for %u instructions, and only %u can stand there",
                                group->count, group->placed);
        else if (group->missed && !group->source)
            gcn_function_report(fn, GCN_WARNING, NULL,
                                "the order '%u %s' is not met in %u of %u places: those "
                                "instructions depend on others that come later in the pattern",
                                group->count, group->text, group->missed,
                                group->missed + group->placed);
        else if (!group->placed && !group->source)
            gcn_function_report(fn, GCN_WARNING, NULL,
                                "the order '%u %s' is not met: no loop has such an instruction",
                                group->count, group->text);
    }
}

/* SCHED_GROUP_BARRIER mask, count, sync id */
static bool is_group_barrier(const gcn_instr *instr, const gcn_opcode *opcode) {
    if (instr->opcode != opcode || instr->num_operands < 3)
        return false;
    for (uint32_t i = 0; i < 3; i++)
        if (instr->operands[i].kind != GCN_OPERAND_IMM)
            return false;
    return instr->operands[1].imm > 0;
}

static int by_sync_id(const void *a, const void *b) {
    const dag_node *first = *(const dag_node *const *)a, *second = *(const dag_node *const *)b;
    int64_t left = first->instr->operands[2].imm, right = second->instr->operands[2].imm;
    return left != right ? (left > right) - (left < right) : (first > second) - (first < second);
}

void pattern_apply_barriers(gcn_function *fn, const dag *graph, uint32_t *order,
                            gcn_arena *scratch) {
    const gcn_opcode *opcode = gcn_opcode_find(gcn_function_target(fn), "SCHED_GROUP_BARRIER");
    GCN_VECTOR(const dag_node *) barriers = {0};
    for (uint32_t id = 0; id < graph->count; id++)
        if (is_group_barrier(graph->nodes[id].instr, opcode))
            GCN_PUSH(scratch, &barriers, &graph->nodes[id]);
    if (!barriers.count)
        return;
    qsort((void *)barriers.items, barriers.count, sizeof *barriers.items, by_sync_id);
    for (uint32_t i = 0; i < barriers.count;) {
        pattern rule = {0};
        int64_t sync_id = barriers.items[i]->instr->operands[2].imm;
        for (; i < barriers.count && barriers.items[i]->instr->operands[2].imm == sync_id; i++) {
            const gcn_instr *instr = barriers.items[i]->instr;
            GCN_PUSH(scratch, &rule.groups,
                     (pattern_group){.count = (uint32_t)instr->operands[1].imm,
                                     .kinds = (uint16_t)instr->operands[0].imm,
                                     .source = instr});
        }
        gcn_arena *arena = gcn_arena_create(scratch);
        pattern_apply(&rule, graph, order, arena);
        pattern_report(&rule, fn);
        gcn_arena_free(arena);
    }
}
