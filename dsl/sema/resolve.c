/* Checks the statements that run per function, and bounds the work that they can ask for. */
#include "program.h"

#include <inttypes.h>

enum { USUAL_ROUNDS = 16, MOST_ROUNDS = 1000, MOST_STEPS = 100000, DEEPEST_NESTING = 1000 };

/* Of statements with their sequences spelled out and their repeats unrolled. */
typedef struct size {
    uint64_t steps; /* stops growing just past the limit */
    uint32_t height;
} size;

static size resolve_list(pipeline *self, const statement_list *list, const definition *inside);

static void resolve_sequence(pipeline *self, definition *sequence) {
    size whole = resolve_list(self, &sequence->statement->body, sequence);
    sequence->steps = whole.steps;
    sequence->height = whole.height;
}

static void resolve_condition(pipeline *self, statement *node, bool is_final) {
    scope names = pipeline_scope(self, NULL);
    names.has_old = node->kind == STATEMENT_TRY;
    names.has_llc = is_final;
    node->faulty = !check_expr(&names, node->expr, (wanted){TYPE_BOOL, NULL});
}

static void resolve_best(pipeline *self, const statement *node) {
    scope names = pipeline_scope(self, NULL);
    for (uint32_t i = 0; i < node->exprs.count; i++)
        check_expr(&names, node->exprs.items[i], (wanted){TYPE_REAL, NULL});
    if (!node->body.count)
        complain(&self->errors, node->at, "'best' needs branches to choose from, each in braces");
}

static uint32_t resolve_rounds(pipeline *self, expr *count) {
    scope names = pipeline_scope(self, "the count of a 'repeat'");
    datum rounds = {TYPE_INT, .integer = USUAL_ROUNDS};
    if (count && !check_constant(&names, count, (wanted){TYPE_INT, NULL}, &rounds))
        return 1;
    if (!count || (rounds.integer >= 0 && rounds.integer <= MOST_ROUNDS))
        return (uint32_t)rounds.integer;
    complain(&self->errors, count->at, "'repeat' takes a count from 0 to %d, not %" PRId64,
             MOST_ROUNDS, rounds.integer);
    return 1;
}

static size resolve_callee(pipeline *self, statement *call, const definition *inside) {
    resolve_call(self, call, inside);
    if (call->pass || !call->callee)
        return (size){0};
    call->faulty = !resolve_definition(self, call->callee, resolve_sequence);
    return (size){call->callee->steps, call->callee->height};
}

static size resolve_statement(pipeline *self, statement *node, const definition *inside) {
    if (node->kind == STATEMENT_CALL)
        return resolve_callee(self, node, inside);
    if (node->kind == STATEMENT_IF || node->kind == STATEMENT_EXPECT)
        resolve_condition(self, node, false);
    else if (node->kind == STATEMENT_BEST)
        resolve_best(self, node);
    else if (node->kind == STATEMENT_REPEAT)
        node->rounds = resolve_rounds(self, node->expr);
    if (node->kind == STATEMENT_FOR || node->kind == STATEMENT_EXPECT)
        remember_globs(self, node);

    size body = resolve_list(self, &node->body, inside);
    size otherwise = resolve_list(self, &node->otherwise, inside);
    if (node->kind == STATEMENT_TRY)
        resolve_condition(self, node, false);
    if (node->kind == STATEMENT_REPEAT && node->rounds)
        body.steps *= node->rounds;
    return (size){body.steps + otherwise.steps,
                  body.height > otherwise.height ? body.height : otherwise.height};
}

static size resolve_list(pipeline *self, const statement_list *list, const definition *inside) {
    size whole = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        size part = resolve_statement(self, list->items[i], inside);
        whole.steps += part.steps + 1;
        if (whole.steps > MOST_STEPS)
            whole.steps = MOST_STEPS + 1;
        if (part.height >= whole.height)
            whole.height = part.height + 1;
    }
    return whole;
}

static void resolve_stage(pipeline *self, stage_kind kind) {
    const stage *checked = &self->stages[kind];
    size whole = resolve_list(self, &checked->body, NULL);
    if (whole.steps > MOST_STEPS)
        complain(&self->errors, checked->first->at,
                 "with its sequences and repeats spelled out, this stage has over %d statements",
                 MOST_STEPS);
    else if (whole.height > DEEPEST_NESTING)
        complain(&self->errors, checked->first->at,
                 "with its sequences spelled out, this stage nests over %d deep", DEEPEST_NESTING);
    else
        check_contracts(self, kind);
}

void resolve_statements(pipeline *self) {
    for (uint32_t i = 0; i < self->callables.all.count; i++) {
        definition *callable = self->callables.all.items[i];
        if (callable->statement->kind != STATEMENT_SEQUENCE)
            resolve_definition(self, callable, resolve_rules);
    }
    for (uint32_t i = 0; i < self->callables.all.count; i++) {
        definition *callable = self->callables.all.items[i];
        if (callable->statement->kind == STATEMENT_SEQUENCE)
            resolve_definition(self, callable, resolve_sequence);
    }
    for (stage_kind kind = 0; kind < STAGE_COUNT; kind++)
        resolve_stage(self, kind);
    for (uint32_t i = 0; i < self->expectations.count; i++) {
        resolve_condition(self, self->expectations.items[i], true);
        remember_globs(self, self->expectations.items[i]);
    }
}
