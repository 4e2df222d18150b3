/* Decides which matched instructions are erased, and whether every value that is needed survives.
 *
 * The replacement stands where the pattern's last instruction, the root, stood. So its inputs must
 * still hold their values there, it must compute each erased result that is still needed, and it
 * may overwrite nothing else that is live. An earlier instruction is erased only if nothing else
 * uses it. Here a rule that folds the first instruction into the last is rejected:
 *
 *     %1 = V_XOR_B32 %a, %b
 *     %a = COPY %c                  the replacement would read this %a
 *     %2 = V_ADD_U32 %1, %d */
#include "rules/matcher.h"

static uint32_t root_index(const matcher *self) {
    return self->rule->pattern.count - 1;
}

static const char *name_of(const matcher *self, uint32_t piece) {
    gcn_span pieces = {piece, 1};
    if (gcn_spans_overlap(pieces, self->values.target->vcc))
        pieces = self->values.target->vcc;
    return self->explains ? gcn_pieces_format(self->values.fn, pieces, self->values.arena) : "";
}

static bool covers(const draft_operand *operand, uint32_t piece) {
    return piece - operand->pieces.first < operand->pieces.count;
}

/* The last operand among the first `count` drafts that writes a piece, or NULL. */
static const draft_operand *last_write(const matcher *self, uint32_t count, uint32_t piece) {
    while (count-- > 0)
        for (uint32_t i = 0; i < self->drafts[count].count; i++) {
            const draft_operand *operand = &self->drafts[count].operands[i];
            if (operand->origin->writes && covers(operand, piece))
                return operand;
        }
    return NULL;
}

/* The value that the pattern has bound to a piece of an operand, or NULL. */
static value *bound_value(const matcher *self, const draft_operand *operand, uint32_t piece) {
    const term *named = operand->origin;
    return self->bindings[named->variable].values[named->offset + piece - operand->pieces.first];
}

static bool is_recomputed(const matcher *self, const value *result) {
    const draft_operand *write = last_write(self, self->rule->replacement.count, result->piece);
    return write && bound_value(self, write, result->piece) == result;
}

static bool replacement_reads(const matcher *self, const value *result) {
    for (uint32_t n = 0; n < self->rule->replacement.count; n++)
        for (uint32_t i = 0; i < self->drafts[n].count; i++) {
            const draft_operand *operand = &self->drafts[n].operands[i];
            if (!operand->origin->writes && covers(operand, result->piece) &&
                bound_value(self, operand, result->piece) == result &&
                !last_write(self, n, result->piece))
                return true;
        }
    return false;
}

static uint32_t reads_by(const node *reader, const value *read) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < reader->num_links; i++)
        count += reader->links[i].role == LINK_READ && reader->links[i].held == read;
    return count;
}

static const node *root_node(const matcher *self) {
    return self->nodes[root_index(self)];
}

static bool is_needed_later(const matcher *self, const value *held) {
    return held->escapes || held->reads - held->passed > reads_by(root_node(self), held);
}

static bool is_read_earlier(const matcher *self, const value *held) {
    uint32_t erased_reads = 0;
    for (uint32_t i = 0; i < root_index(self); i++)
        erased_reads += self->is_erased[i] ? reads_by(self->nodes[i], held) : 0;
    return held->passed > erased_reads;
}

/* What a piece holds just after the root. */
static value *value_after(matcher *self, uint32_t piece) {
    const node *root = root_node(self);
    for (uint32_t i = root->num_links; i-- > 0;)
        if (root->links[i].role >= LINK_WRITE && root->links[i].held->piece == piece)
            return root->links[i].held;
    return value_at(&self->values, piece);
}

/* Whether the replacement computes a result of the pattern that is still current after the root. */
static bool is_redefined(matcher *self, const value *result) {
    return is_recomputed(self, result) && value_after(self, result->piece) == result;
}

/* The first result that keeps the instruction from being erased, or NULL. */
static const value *needed_result(matcher *self, const node *matched) {
    for (uint32_t i = 0; i < matched->num_links; i++) {
        const value *result = matched->links[i].held;
        if (matched->links[i].role != LINK_WRITE &&
            (matched->links[i].role != LINK_DISCARD || matched == root_node(self)))
            continue;
        if (is_read_earlier(self, result) || replacement_reads(self, result) ||
            (is_needed_later(self, result) && !is_redefined(self, result)))
            return result;
    }
    return NULL;
}

static bool find_erased(matcher *self) {
    self->redefined.count = 0;
    for (uint32_t i = 0; i <= root_index(self); i++)
        self->is_erased[i] = false;
    for (uint32_t i = root_index(self) + 1; i-- > 0;) {
        const node *matched = self->nodes[i];
        const value *needed = needed_result(self, matched);
        if (needed && i == root_index(self))
            return reject(self, "%s is live, and the replacement does not compute it",
                          name_of(self, needed->piece));
        self->is_erased[i] = !needed;
        for (uint32_t k = 0; k < matched->num_links && !needed; k++)
            if (matched->links[k].role == LINK_WRITE && is_redefined(self, matched->links[k].held))
                GCN_PUSH(self->values.function_arena, &self->redefined, matched->links[k].held);
    }
    return true;
}

static bool is_being_erased(const matcher *self, const node *writer) {
    for (uint32_t i = 0; i <= root_index(self); i++)
        if (self->nodes[i] == writer)
            return self->is_erased[i];
    return writer && writer->is_removed;
}

static bool finds_input(matcher *self, uint32_t index, const draft_operand *read, uint32_t piece) {
    const draft_operand *write = last_write(self, index, piece);
    const variable *known = &self->rule->variables.items[read->origin->variable];
    if (write)
        return write->origin->variable == read->origin->variable ||
               reject(self, "the replacement would overwrite %s before it reads it", known->name);
    if (is_exec_or_mode(self->values.target, known->fixed))
        return true;
    const value *held = value_at(&self->values, piece);
    while (is_being_erased(self, held->writer))
        held = held->previous;
    return held == bound_value(self, read, piece) ||
           reject(self, "%s is redefined before the last instruction of the match", known->name);
}

static bool may_overwrite(matcher *self, const draft_operand *write, uint32_t piece) {
    if (self->rule->variables.items[write->origin->variable].is_temporary)
        return true;
    const value *held = value_after(self, piece);
    if (!is_needed_later(self, held) ||
        (is_redefined(self, held) && is_being_erased(self, held->writer)))
        return true;
    return reject(self, "the replacement would overwrite %s, which is live", name_of(self, piece));
}

/* Of the pieces `mask` of a variable, whether one holds a value. */
static bool has_defined_piece(const matcher *self, uint32_t index, uint32_t mask) {
    for (; mask; mask &= mask - 1) {
        const value *held = self->bindings[index].values[__builtin_ctz(mask)];
        if (held && value_is_defined(&self->values, held))
            return true;
    }
    return false;
}

/* LLVM lets a tuple be read while some of its pieces are undefined, but not such a piece alone. */
static bool reads_something(matcher *self, const term *named) {
    if (named->kind != TERM_VARIABLE || named->writes || !named->count)
        return true;
    const variable *known = &self->rule->variables.items[named->variable];
    return has_defined_piece(self, named->variable, term_mask(self->rule, named)) ||
           !has_defined_piece(self, named->variable, known->read) ||
           reject(self, "the replacement would read an undefined part of %s", known->name);
}

bool keeps_values(matcher *self) {
    if (!find_erased(self))
        return false;
    for (uint32_t n = 0; n < self->rule->replacement.count; n++) {
        for (uint32_t i = 0; i < self->drafts[n].count; i++) {
            const draft_operand *operand = &self->drafts[n].operands[i];
            if (!reads_something(self, operand->origin))
                return false;
            for (uint32_t piece = operand->pieces.first; covers(operand, piece); piece++)
                if (!(operand->origin->writes ? may_overwrite(self, operand, piece)
                                              : finds_input(self, n, operand, piece)))
                    return false;
        }
    }
    return true;
}
