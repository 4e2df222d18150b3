/* The values of one block, and a walk that can replace instructions and keep them right. */
#include "rules/values.h"

#include "rules/encoding.h"

#include <assert.h>
#include <stdlib.h>

void values_init(block_values *self, gcn_function *fn, gcn_arena *arena) {
    uint32_t pieces = gcn_function_num_pieces(fn);
    *self = (block_values){.fn = fn,
                           .target = gcn_function_target(fn),
                           .reserved = gcn_budget_of(fn)->reserved,
                           .numbering = gcn_numbering_of(fn),
                           .liveness = gcn_liveness_of(fn),
                           .editor = gcn_editor_create(fn, arena),
                           .function_arena = arena,
                           .arena = gcn_arena_create(arena),
                           .current = {GCN_NEW(arena, value *, pieces), pieces, pieces}};
}

static bool is_condition(const block_values *self, uint32_t piece) {
    gcn_span unit = {piece, 1};
    return gcn_spans_overlap(unit, self->target->scc) || gcn_spans_overlap(unit, self->target->vcc);
}

/* A reserved register, such as the stack pointer, has readers that no operand shows. */
static inline value *new_value(block_values *self, uint32_t piece) {
    enum { BATCH = 32 };
    if (self->spare == self->spare_end) {
        self->spare = GCN_NEW(self->arena, value, BATCH);
        self->spare_end = self->spare + BATCH;
    }
    value *made = self->spare++;
    made->piece = piece;
    made->escapes = piece < GCN_UNIT_LIMIT && gcn_bits_test(self->reserved, piece) &&
                    !is_condition(self, piece);
    return made;
}

static void add_incoming(block_values *self, uint32_t piece) {
    while (piece >= self->current.count)
        GCN_PUSH(self->function_arena, &self->current, NULL);
    self->current.items[piece] = new_value(self, piece);
    GCN_PUSH(self->function_arena, &self->incoming, self->current.items[piece]);
}

inline value *value_at(block_values *self, uint32_t piece) {
    if (piece >= self->current.count || !self->current.items[piece])
        add_incoming(self, piece);
    value **held = &self->current.items[piece];
    while ((*held)->writer && (*held)->writer->is_removed)
        *held = (*held)->previous;
    return *held;
}

int compare_ids(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool value_is_defined(const block_values *self, const value *held) {
    if (held->writer)
        return !held->is_discarded;
    const gcn_ids live_in = self->liveness->live_in[self->block];
    if (held->piece >= GCN_UNIT_LIMIT)
        return live_in.count &&
               bsearch(&held->piece, live_in.items, live_in.count, sizeof(uint32_t), compare_ids);
    const gcn_block *block = gcn_function_block(self->fn, self->block);
    for (uint32_t i = 0; i < block->num_liveins; i++)
        if (gcn_spans_overlap(block->liveins[i], (gcn_span){held->piece, 1}))
            return true;
    return gcn_bits_test(self->reserved, held->piece);
}

const value_link *operand_links(const node *self, uint32_t operand) {
    const value_link *links = self->links;
    for (uint32_t i = 0; i < operand; i++)
        links += self->instr->operands[i].count;
    return links;
}

/* Linking */

static uint32_t discarded_by(const block_values *self, const gcn_operand *operand) {
    bool discards = gcn_operand_writes(operand) && (operand->flags & GCN_REG_UNDEF) &&
                    operand->vreg != GCN_NONE;
    return discards ? gcn_function_vreg(self->fn, operand->vreg)->count : 0;
}

static void link_reads(block_values *self, node *reader) {
    const gcn_instr *instr = reader->instr;
    value_link *link = reader->links;
    for (uint32_t i = 0; i < instr->num_operands; link += instr->operands[i++].count) {
        const gcn_operand *operand = &instr->operands[i];
        if (!gcn_instr_reads_operand(instr, i))
            continue;
        for (uint32_t k = 0; k < operand->count; k++) {
            value *read = value_at(self, operand->piece + k);
            link[k] = (value_link){read, LINK_READ};
            read->reads++;
            read->escapes |= gcn_operand_writes(operand); /* the half that it leaves alone */
        }
    }
}

static void hold(block_values *self, value *written) {
    written->previous = value_at(self, written->piece);
    self->current.items[written->piece] = written;
}

/* A write under another exec mask leaves some lanes as they were, and a callee may have read any
 * register, so a value that is overwritten beyond a boundary may still be needed. */
static value_link link_write(block_values *self, node *writer, value *written, link_role role) {
    written->writer = writer;
    written->is_discarded = role == LINK_DISCARD;
    hold(self, written);
    const node *earlier = written->previous->writer;
    if (earlier && earlier->segment != writer->segment && !is_condition(self, written->piece))
        written->previous->escapes = true;
    return (value_link){written, role};
}

/* What the writes of one inserted instruction may take over: see values_insert. */
typedef struct redefinitions {
    value *const *redefined;
    uint32_t count;
    const gcn_instr *const *later; /* the instructions inserted after the one being linked */
    uint32_t num_later;
} redefinitions;

static value *value_for_write(block_values *self, const redefinitions *from, uint32_t piece) {
    for (uint32_t i = 0; i < from->num_later; i++)
        if (gcn_instr_writes(from->later[i], (gcn_span){piece, 1}))
            return new_value(self, piece);
    for (uint32_t i = 0; i < from->count; i++)
        if (from->redefined[i]->piece == piece)
            return from->redefined[i];
    return new_value(self, piece);
}

static void link_writes(block_values *self, node *writer, const redefinitions *from) {
    const gcn_instr *instr = writer->instr;
    value_link *link = writer->links;
    for (uint32_t i = 0; i < instr->num_operands; link += instr->operands[i++].count) {
        const gcn_operand *operand = &instr->operands[i];
        for (uint32_t k = 0; gcn_operand_writes(operand) && k < operand->count; k++)
            link[k] = link_write(self, writer, value_for_write(self, from, operand->piece + k),
                                 LINK_WRITE);
    }
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        for (uint32_t k = discarded_by(self, &instr->operands[i]); k-- > 0;) {
            uint32_t piece = gcn_function_vreg(self->fn, instr->operands[i].vreg)->piece + k;
            if (value_at(self, piece)->writer != writer)
                *link++ = link_write(self, writer, new_value(self, piece), LINK_DISCARD);
        }
    }
}

/* LLVM marks a vector COPY with a read of exec, which changes nothing here. */
static bool has_plain_operands(const block_values *self, const gcn_instr *instr) {
    const gcn_opcode *opcode = instr->opcode;
    uint32_t count = opcode->num_operands + opcode->num_implicit_defs + opcode->num_implicit_uses;
    for (uint32_t i = count; i < instr->num_operands; i++)
        if (gcn_operand_writes(&instr->operands[i]) ||
            !is_exec_or_mode(self->target, gcn_operand_span(&instr->operands[i])))
            return false;
    return instr->num_operands >= count;
}

static node *link_instr(block_values *self, node description, const redefinitions *from) {
    const gcn_instr *instr = description.instr;
    GCN_FOR_EACH_OPERAND (operand, instr)
        description.num_links += operand->count + discarded_by(self, operand);
    node *made =
        gcn_arena_alloc(self->arena, 1, sizeof(node) + description.num_links * sizeof(value_link));
    *made = description;
    made->links = (value_link *)(made + 1);
    made->is_plain = has_plain_operands(self, instr);
    link_reads(self, made);
    link_writes(self, made, from);
    return made;
}

/* Takes the writes of freshly linked instructions back, and puts them ahead of the walk. */
static void rewind_to_first(block_values *self, node *const *linked, uint32_t count) {
    while (count-- > 0) {
        node *undone = linked[count];
        for (uint32_t i = undone->num_links; i-- > 0;)
            if (undone->links[i].role >= LINK_WRITE)
                self->current.items[undone->links[i].held->piece] = undone->links[i].held->previous;
        GCN_PUSH(self->arena, &self->ahead, undone);
    }
}

/* In final code, nothing may move across a wait either. */
static bool ends_segment(const block_values *self, const gcn_instr *instr) {
    return gcn_instr_is_boundary(self->fn, instr) || gcn_instr_writes(instr, self->target->mode) ||
           (instr->opcode->flags & GCN_OP_WHOLE_WAVE) ||
           ((instr->opcode->flags & GCN_OP_SIDE_EFFECTS) &&
            (gcn_function_state(self->fn) & GCN_STATE_FINAL));
}

/* A return does not list the registers that have been restored for the caller. And final code has
 * lost the edges around short masked blocks, whose writes then seem to end a value in all lanes. */
static bool has_unlisted_readers(const block_values *self, const gcn_block *block, uint32_t piece) {
    if (piece >= GCN_UNIT_LIMIT || is_condition(self, piece))
        return false;
    if (!block->num_successors)
        return !gcn_function_is_entry(self->fn);
    gcn_bank bank = gcn_unit_bank(self->target, piece);
    return (gcn_function_state(self->fn) & GCN_STATE_FINAL) &&
           (bank == GCN_VGPR || bank == GCN_AGPR);
}

static void mark_escapes(block_values *self, const gcn_block *block, gcn_ids live_out) {
    for (uint32_t i = 0; i < live_out.count; i++)
        if (live_out.items[i] < GCN_UNIT_LIMIT || self->current.items[live_out.items[i]])
            value_at(self, live_out.items[i])->escapes = true;
    for (uint32_t i = 0; i < self->incoming.count; i++)
        if (has_unlisted_readers(self, block, self->incoming.items[i]->piece))
            value_at(self, self->incoming.items[i]->piece)->escapes = true;
}

void values_begin(block_values *self, uint32_t id) {
    self->block = id;
    while (self->incoming.count)
        self->current.items[self->incoming.items[--self->incoming.count]->piece] = NULL;
    gcn_arena_reset(self->arena);
    self->spare = self->spare_end = NULL;
    const gcn_block *block = gcn_function_block(self->fn, id);
    const uint32_t first = self->numbering->first_of_block[id];
    const uint32_t count = gcn_end_slot(self->numbering, id) - first;
    self->ahead = (node_list){GCN_NEW(self->arena, node *, count), 0, count};
    self->behind = (node_list){GCN_NEW(self->arena, node *, count), 0, count};
    self->after_barrier = 0;
    node **linked = self->behind.items;
    for (uint32_t i = 0, segment = 0; i < count; i++) {
        const gcn_instr *instr = self->numbering->slots[first + i].instr;
        bool is_boundary = ends_segment(self, instr);
        linked[i] = link_instr(
            self, (node){.instr = instr, .slot = first + i, .segment = segment + is_boundary},
            &(redefinitions){0});
        linked[i]->is_plain &= !is_boundary;
        segment += 2 * is_boundary;
        if (i && (instr->flags & GCN_INSTR_BUNDLED))
            linked[i]->is_plain = linked[i - 1]->is_plain = false;
    }
    mark_escapes(self, block, self->liveness->live_out[id]);
    rewind_to_first(self, linked, count);
}

/* The walk */

node *values_next(block_values *self) {
    return self->ahead.count ? self->ahead.items[--self->ahead.count] : NULL;
}

void values_pass(block_values *self, node *next) {
    for (const value_link *link = next->links; link < next->links + next->num_links; link++) {
        if (link->role == LINK_READ)
            link->held->passed++;
        else if (link->role >= LINK_WRITE)
            hold(self, link->held);
    }
    next->position = self->behind.count;
    GCN_PUSH(self->arena, &self->behind, next);
    if (gcn_instr_is_memory_barrier(next->instr))
        self->after_barrier = self->behind.count;
}

void values_remove(block_values *self, node *removed, bool is_passed) {
    assert(!removed->is_removed);
    removed->is_removed = true;
    if (!removed->is_new)
        gcn_edit_erase(self->editor, removed->slot);
    for (uint32_t i = 0; i < removed->num_links; i++) {
        const value_link *link = &removed->links[i];
        if (link->role == LINK_READ) {
            assert(link->held->reads > 0);
            link->held->reads--;
            link->held->passed -= is_passed;
        } else if (link->role >= LINK_WRITE) {
            /* This pops the removed value, which must happen before it is defined again. */
            value_at(self, link->held->piece);
        }
    }
}

void values_insert(block_values *self, const gcn_instr_vector *instrs, const node *root,
                   value *const *redefined, uint32_t num_redefined) {
    node **linked = GCN_NEW(self->arena, node *, instrs->count);
    for (uint32_t i = 0; i < instrs->count; i++) {
        redefinitions from = {redefined, num_redefined, instrs->items + i + 1,
                              instrs->count - i - 1};
        linked[i] = link_instr(self,
                               (node){.instr = instrs->items[i],
                                      .slot = root->slot,
                                      .is_new = true,
                                      .segment = root->segment},
                               &from);
    }
    rewind_to_first(self, linked, instrs->count);
}

void values_restart(block_values *self) {
    assert(!self->ahead.count);
    while (self->behind.count) {
        node *passed = self->behind.items[--self->behind.count];
        if (passed->is_removed)
            continue;
        for (uint32_t i = 0; i < passed->num_links; i++)
            if (passed->links[i].role == LINK_READ)
                passed->links[i].held->passed = 0;
        GCN_PUSH(self->arena, &self->ahead, passed);
    }
    for (uint32_t i = 0; i < self->incoming.count; i++)
        self->current.items[self->incoming.items[i]->piece] = self->incoming.items[i];
    self->after_barrier = 0;
}

void values_end(block_values *self) {
    assert(!self->ahead.count);
    for (uint32_t i = 0; i < self->behind.count; i++) {
        const node *kept = self->behind.items[i];
        if (kept->is_new && !kept->is_removed)
            gcn_edit_insert(self->editor, kept->slot, kept->instr);
    }
}
