/* Decides which matched instructions go, and whether every value that is needed survives.
 *
 * The replacement stands where the pattern's last instruction, the root, stood. It must find its
 * inputs there, compute each result that goes and is still needed, and overwrite nothing else that
 * is. An earlier instruction goes only if nothing else needs it. */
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
static value *meaning_of(const matcher *self, const draft_operand *operand, uint32_t piece) {
    const term *named = operand->origin;
    return self->bindings[named->variable].values[named->offset + piece - operand->pieces.first];
}

static bool is_recomputed(const matcher *self, const value *result) {
    const draft_operand *write = last_write(self, self->rule->replacement.count, result->piece);
    return write && meaning_of(self, write, result->piece) == result;
}

static bool replacement_reads(const matcher *self, const value *result) {
    for (uint32_t n = 0; n < self->rule->replacement.count; n++)
        for (uint32_t i = 0; i < self->drafts[n].count; i++) {
            const draft_operand *operand = &self->drafts[n].operands[i];
            if (!operand->origin->writes && covers(operand, result->piece) &&
                meaning_of(self, operand, result->piece) == result &&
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
    uint32_t doomed_reads = 0;
    for (uint32_t i = 0; i < root_index(self); i++)
        doomed_reads += self->is_doomed[i] ? reads_by(self->nodes[i], held) : 0;
    return held->passed > doomed_reads;
}

/* What a piece holds just after the root. */
static value *value_after(matcher *self, uint32_t piece) {
    const node *root = root_node(self);
    for (uint32_t i = root->num_links; i-- > 0;)
        if (root->links[i].role >= LINK_WRITE && root->links[i].held->piece == piece)
            return root->links[i].held;
    return value_at(&self->values, piece);
}

static bool is_heir(matcher *self, const value *result) {
    return is_recomputed(self, result) && value_after(self, result->piece) == result;
}

/* The first result without which the instruction cannot go, or NULL. */
static const value *needed_result(matcher *self, const node *matched) {
    for (uint32_t i = 0; i < matched->num_links; i++) {
        const value *result = matched->links[i].held;
        if (matched->links[i].role != LINK_WRITE &&
            (matched->links[i].role != LINK_DISCARD || matched == root_node(self)))
            continue;
        if (is_read_earlier(self, result) || replacement_reads(self, result) ||
            (is_needed_later(self, result) && !is_heir(self, result)))
            return result;
    }
    return NULL;
}

static bool find_doomed(matcher *self) {
    self->heirs.count = 0;
    for (uint32_t i = 0; i <= root_index(self); i++)
        self->is_doomed[i] = false;
    for (uint32_t i = root_index(self) + 1; i-- > 0;) {
        const node *matched = self->nodes[i];
        const value *needed = needed_result(self, matched);
        if (needed && i == root_index(self))
            return hold_back(self, "%s is live, and the replacement does not compute it",
                             name_of(self, needed->piece));
        self->is_doomed[i] = !needed;
        for (uint32_t k = 0; k < matched->num_links && !needed; k++)
            if (matched->links[k].role == LINK_WRITE && is_heir(self, matched->links[k].held))
                GCN_PUSH(self->values.lasting, &self->heirs, matched->links[k].held);
    }
    return true;
}

static bool goes(const matcher *self, const node *writer) {
    for (uint32_t i = 0; i <= root_index(self); i++)
        if (self->nodes[i] == writer)
            return self->is_doomed[i];
    return writer && writer->is_removed;
}

static bool finds_input(matcher *self, uint32_t index, const draft_operand *read, uint32_t piece) {
    const draft_operand *write = last_write(self, index, piece);
    const variable *known = &self->rule->variables.items[read->origin->variable];
    if (write)
        return write->origin->variable == read->origin->variable ||
               hold_back(self, "the replacement would overwrite %s before it reads it",
                         known->name);
    if (is_ambient(self->values.target, known->fixed))
        return true;
    const value *held = value_at(&self->values, piece);
    while (goes(self, held->writer))
        held = held->previous;
    return held == meaning_of(self, read, piece) ||
           hold_back(self, "%s is redefined before the last instruction of the match", known->name);
}

static bool may_overwrite(matcher *self, const draft_operand *write, uint32_t piece) {
    if (self->rule->variables.items[write->origin->variable].is_temporary)
        return true;
    const value *held = value_after(self, piece);
    if (!is_needed_later(self, held) || (is_heir(self, held) && goes(self, held->writer)))
        return true;
    return hold_back(self, "the replacement would overwrite %s, which is live",
                     name_of(self, piece));
}

bool keeps_values(matcher *self) {
    if (!find_doomed(self))
        return false;
    for (uint32_t n = 0; n < self->rule->replacement.count; n++) {
        for (uint32_t i = 0; i < self->drafts[n].count; i++) {
            const draft_operand *operand = &self->drafts[n].operands[i];
            for (uint32_t piece = operand->pieces.first; covers(operand, piece); piece++)
                if (!(operand->origin->writes ? may_overwrite(self, operand, piece)
                                              : finds_input(self, n, operand, piece)))
                    return false;
        }
    }
    return true;
}
