/* Runs each segment symbolically. What flows between segments is left to ssa.c. */
#include "check/trace.h"

enum { WIDEST_OPERAND = UINT8_MAX };

uint32_t trace_add_value(trace *self, value_kind kind, bool vector, uint32_t where, uint32_t ref) {
    assert(self->values.count < UINT32_C(1) << 31); /* prove.c packs two ids into one key */
    GCN_PUSH(self->arena, &self->values, (value){kind, vector, where, ref});
    return self->values.count - 1;
}

void trace_record_write(trace *self, uint32_t id, uint32_t where, uint32_t held) {
    location *target = &self->locations.items[id];
    target->value = held;
    target->segment = where;
    if (self->writes.items[target->last_write].segment == where) {
        self->writes.items[target->last_write].value = held;
        return;
    }
    GCN_PUSH(self->arena, &self->writes, (location_write){where, held, target->last_write});
    target->last_write = self->writes.count - 1;
}

static uint32_t here(const trace *self) {
    return self->segments.count - 1;
}

static void begin_segment(trace *self, uint32_t block, bool whole_wave) {
    segment next = {block,    self->nodes.count, self->effects.count, self->inactive_writes.count,
                    GCN_NONE, whole_wave};
    GCN_PUSH(self->arena, &self->segments, next);
}

static inline uint32_t read_location(trace *self, uint32_t id) {
    location *source = &self->locations.items[id];
    if (source->segment != here(self)) {
        source->segment = here(self);
        source->value = trace_add_value(self, VALUE_INCOMING, source->vector, here(self), id);
    }
    return source->value;
}

static void write_lanes(trace *self, uint32_t id, uint32_t held) {
    uint32_t first = id_map_get(&self->lanes, id);
    for (uint32_t lane = 0; lane < self->target->wave_size; lane++)
        trace_record_write(self, first + lane, here(self), held);
}

static inline void write_location(trace *self, uint32_t id, uint32_t held) {
    trace_record_write(self, id, here(self), held);
    if (self->locations.items[id].has_lanes)
        write_lanes(self, id, held == UNDEFINED_VALUE ? held : CLOBBERED_VALUE);
}

static void note_inactive_write(trace *self, uint32_t id, uint32_t writer) {
    bool repeated =
        self->inactive_writes.count > self->segments.items[here(self)].first_inactive_write &&
        self->inactive_writes.items[self->inactive_writes.count - 1].location == id &&
        self->inactive_writes.items[self->inactive_writes.count - 1].node == writer;
    if (self->locations.items[id].vector && !repeated)
        GCN_PUSH(self->arena, &self->inactive_writes, (inactive_write){id, writer});
}

static bool in_whole_wave(const trace *self) {
    return self->segments.items[here(self)].whole_wave;
}

/* `undef` on a partial write gives up the rest of the register. */
static void discard_other_pieces(trace *self, const gcn_operand *written) {
    if (!(written->flags & GCN_REG_UNDEF) || written->vreg == GCN_NONE)
        return;
    const gcn_vreg *vreg = gcn_function_vreg(self->fn, written->vreg);
    for (uint32_t piece = vreg->piece; piece < vreg->piece + vreg->count; piece++)
        if (piece - written->piece >= written->count)
            write_location(self, piece, UNDEFINED_VALUE);
}

/* Moves */

static uint32_t read_piece(trace *self, const gcn_operand *operand, uint32_t index) {
    return operand->flags & GCN_REG_UNDEF ? UNDEFINED_VALUE
                                          : read_location(self, operand->piece + index);
}

/* What arrives in a vector location when a masked instruction moves `held` there. */
static uint32_t masked(trace *self, uint32_t held) {
    value source = self->values.items[held];
    if (source.kind <= VALUE_CLOBBERED)
        return held;
    if (!source.vector)
        return trace_add_value(self, VALUE_BROADCAST, true, here(self), held);
    if (source.segment == here(self) && source.kind != VALUE_INCOMING)
        return held;
    return trace_add_value(self, VALUE_COPY, true, here(self), held);
}

static void write_moved(trace *self, uint32_t first, uint32_t count, const uint32_t *held) {
    for (uint32_t i = 0; i < count; i++) {
        bool vector = self->locations.items[first + i].vector;
        write_location(self, first + i, vector ? masked(self, held[i]) : held[i]);
        if (in_whole_wave(self))
            note_inactive_write(self, first + i, GCN_NONE);
    }
}

static void move_whole_wave(trace *self, uint32_t to, uint32_t from) {
    uint32_t lanes[WIDEST_OPERAND], count = 0;
    if (self->locations.items[from].has_lanes)
        for (uint32_t first = id_map_get(&self->lanes, from); count < self->target->wave_size;
             count++)
            lanes[count] = read_location(self, first + count);
    write_location(self, to, read_location(self, from));
    note_inactive_write(self, to, GCN_NONE);
    write_moved(self, id_map_get(&self->lanes, to), count, lanes);
}

/* `from` is a first location, or GCN_NONE if the source is undefined. */
static void move_locations(trace *self, const gcn_instr *instr, uint32_t to, uint32_t from) {
    uint32_t held[WIDEST_OPERAND], count = instr->operands[0].count;
    if (from != GCN_NONE && count == 1 && self->locations.items[from].vector &&
        has_role(instr, OPCODE_WHOLE_WAVE_MOVE)) {
        move_whole_wave(self, to, from);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        held[i] = from == GCN_NONE ? UNDEFINED_VALUE : read_location(self, from + i);
    write_moved(self, to, count, held);
}

static uint32_t first_read(const gcn_operand *operand) {
    return operand->flags & GCN_REG_UNDEF ? GCN_NONE : operand->piece;
}

static uint32_t read_packed_half(trace *self, const gcn_instr *move, uint32_t half) {
    const gcn_operand *source = packed_move_source(move, half);
    return source->count ? read_piece(self, source, (source[-1].imm & OP_SEL) != 0)
                         : trace_add_value(self, VALUE_CONSTANT, false, 0, (uint32_t)source->imm);
}

static void scan_move(trace *self, const gcn_instr *instr) {
    const gcn_operand *to = &instr->operands[0], *from = &instr->operands[1];
    if (has_role(instr, OPCODE_PACKED_MOVE)) {
        const uint32_t low = read_packed_half(self, instr, 0);
        write_moved(self, to->piece, 2, (uint32_t[]){low, read_packed_half(self, instr, 1)});
    } else if (from->kind == GCN_OPERAND_IMM) {
        uint32_t halves[2];
        for (uint32_t i = 0; i < to->count; i++)
            halves[i] =
                trace_add_value(self, VALUE_CONSTANT, false, 0, (uint64_t)from->imm >> 32 * i);
        write_moved(self, to->piece, to->count, halves);
    } else {
        move_locations(self, instr, to->piece, first_read(from));
    }
    discard_other_pieces(self, to);
}

static uint32_t lane_location(const trace *self, const gcn_instr *instr, uint32_t holder) {
    return id_map_get(&self->lanes, instr->operands[holder].piece) +
           (uint32_t)instr->operands[2].imm;
}

static void scan_lane_write(trace *self, const gcn_instr *instr) {
    write_location(self, lane_location(self, instr, 0), read_piece(self, &instr->operands[1], 0));
    trace_record_write(self, instr->operands[0].piece, here(self), CLOBBERED_VALUE);
    note_inactive_write(self, instr->operands[0].piece, GCN_NONE);
}

static void undefine(trace *self, const gcn_operand *operand) {
    for (uint32_t k = 0; k < operand->count; k++)
        write_location(self, operand->piece + k, UNDEFINED_VALUE);
}

static void scan_undefine(trace *self, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (!gcn_operand_writes(operand) || is_marker(self->target, instr, operand))
            continue;
        undefine(self, operand);
        discard_other_pieces(self, operand);
    }
}

/* Slots in LDS */

/* Returns how many instructions it is. All that is left of them is the wave's offset. */
static uint32_t scan_lds_setup(trace *self, const gcn_block *entry) {
    const uint32_t length = self->lds.setup_length;
    for (uint32_t i = 0; i < length; i++)
        for (uint32_t k = 0; k < entry->instrs[i]->num_operands; k++) {
            const gcn_operand *operand = &entry->instrs[i]->operands[k];
            for (uint32_t piece = 0; gcn_operand_writes(operand) && piece < operand->count; piece++)
                write_location(self, operand->piece + piece, CLOBBERED_VALUE);
        }
    if (length)
        write_location(self, entry->instrs[length - 1]->operands[0].piece,
                       trace_add_value(self, VALUE_WAVE_OFFSET, false, here(self), 0));
    return length;
}

static void scan_lds_access(trace *self, const gcn_instr *instr, uint32_t slot) {
    const gcn_operand *data = instr->operands;
    const lds_access access = {instr, here(self), read_location(self, self->target->m0.first)};
    GCN_PUSH(self->arena, &self->lds.accesses, access);
    if (gcn_operand_writes(data))
        move_locations(self, instr, data->piece, slot);
    else
        move_locations(self, instr, slot, first_read(data));
}

/* Computations */

static void read_inputs(trace *self, const gcn_instr *instr) {
    uint32_t hidden =
        instr->opcode->flags & GCN_OP_WHOLE_WAVE ? gcn_instr_hidden_read(instr) : GCN_NONE;
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        for (uint32_t k = 0, count = inputs_of_operand(self->target, operand); k < count; k++) {
            uint32_t held = i == hidden ? read_location(self, operand->piece + k)
                                        : read_piece(self, operand, k);
            if (operand->piece == self->target->m0.first && (operand->flags & GCN_REG_IMPLICIT) &&
                has_role(instr, OPCODE_SETS_INDEX))
                held = UNDEFINED_VALUE;
            GCN_PUSH(self->arena, &self->inputs, held);
        }
    }
}

static void clobber(trace *self, const gcn_regmask *mask) {
    const gcn_target *target = self->target;
    const gcn_span clobberable[] = {target->banks[GCN_SGPR],
                                    target->banks[GCN_VGPR],
                                    target->banks[GCN_AGPR],
                                    target->vcc,
                                    target->scc,
                                    target->m0};
    for (size_t i = 0; i < GCN_COUNT_OF(clobberable); i++)
        for (uint32_t k = 0, unit = clobberable[i].first; k < clobberable[i].count; k++, unit++)
            if (!gcn_bits_test(mask->preserved, unit) && !gcn_bits_test(self->kept_by_calls, unit))
                write_location(self, unit, CLOBBERED_VALUE);
}

/* Calls, discarded pieces: what an instruction destroys before its results arrive. */
static void destroy_values(trace *self, const gcn_instr *instr) {
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        /* After a tail call, what the callee destroys is a matter between it and our caller. */
        if (operand->kind == GCN_OPERAND_REGMASK && !(instr->opcode->flags & GCN_OP_RETURN))
            clobber(self, operand->regmask);
        else if (gcn_operand_writes(operand))
            discard_other_pieces(self, operand);
    }
}

/* Returns whether exec is among them. */
static bool write_results(trace *self, const gcn_instr *instr, uint32_t id) {
    bool all_lanes = in_whole_wave(self) || (instr->opcode->flags & GCN_OP_IGNORES_EXEC);
    bool writes_exec = false;
    for (uint32_t i = 0; i < instr->num_operands; i++) {
        const gcn_operand *operand = &instr->operands[i];
        if (!gcn_operand_writes(operand) || is_marker(self->target, instr, operand))
            continue;
        writes_exec |= gcn_spans_overlap(gcn_operand_span(operand), self->target->exec);
        for (uint32_t piece = operand->piece; piece < operand->piece + operand->count; piece++) {
            bool vector = self->locations.items[piece].vector;
            write_location(self, piece,
                           trace_add_value(self, VALUE_RESULT, vector, here(self), id));
            if (all_lanes)
                note_inactive_write(self, piece, id);
        }
    }
    return writes_exec;
}

static void scan_node(trace *self, const gcn_instr *instr, instr_role role) {
    uint32_t id = self->nodes.count, inputs = self->inputs.count;
    read_inputs(self, instr);
    destroy_values(self, instr);
    node made = {instr,
                 here(self),
                 inputs,
                 self->values.count,
                 self->effects.count,
                 .partner = GCN_NONE,
                 .role = role};
    GCN_PUSH(self->arena, &self->nodes, made);
    if (is_effect(role))
        GCN_PUSH(self->arena, &self->effects, id);
    if (write_results(self, instr, id)) {
        self->segments.items[here(self)].exec_write = id;
        bool enters = has_role(instr, OPCODE_ENTER_WHOLE_WAVE);
        begin_segment(self, self->segments.items[here(self)].block, enters);
    }
}

/* What looks like a move is a computation if its other end cannot be followed. */
static instr_role followed_role(const trace *self, const gcn_instr *instr) {
    instr_role role = role_of(self->target, instr, self->final);
    const gcn_operand *operands = instr->operands;
    switch (role) {
    case ROLE_MOVE:
        return operands[1].count && self->locations.items[operands[1].piece].vector &&
                       !self->locations.items[operands[0].piece].vector
                   ? ROLE_PINNED
                   : role;
    case ROLE_SPILL:
    case ROLE_RELOAD:
        return locations_of_spill(self, instr) == GCN_NONE ? ROLE_ORDERED : role;
    case ROLE_LANE_WRITE:
    case ROLE_LANE_READ:
        return locations_follow_lane(self, instr, role) ? role : ROLE_PINNED;
    default:
        return role;
    }
}

static void scan_instr(trace *self, const gcn_instr *instr) {
    const gcn_operand *first = instr->operands;
    instr_role role = followed_role(self, instr);
    switch (role) {
    case ROLE_NOTHING:
        break;
    case ROLE_UNDEFINE:
        scan_undefine(self, instr);
        break;
    case ROLE_MOVE:
        scan_move(self, instr);
        break;
    case ROLE_SPILL:
        move_locations(self, instr, locations_of_spill(self, instr), first_read(first));
        break;
    case ROLE_RELOAD:
        move_locations(self, instr, first->piece, locations_of_spill(self, instr));
        discard_other_pieces(self, first);
        break;
    case ROLE_LANE_WRITE:
        scan_lane_write(self, instr);
        break;
    case ROLE_LANE_READ:
        move_locations(self, instr, first->piece, lane_location(self, instr, 1));
        discard_other_pieces(self, first);
        break;
    default:
        scan_node(self, instr, role);
    }
    for (uint32_t i = instr->opcode->num_operands; i < instr->num_operands; i++)
        if (gcn_operand_writes(&first[i]) && only_undefines(self->target, instr, &first[i]))
            undefine(self, &first[i]);
}

#define RESERVE(arena, vector, wanted) \
    ((vector)->capacity = (wanted), \
     (vector)->items = gcn_arena_alloc(arena, (vector)->capacity, sizeof *(vector)->items))

/* Guesses, which spare most functions the copying as the lists grow. */
static void reserve_lists(trace *self) {
    uint32_t instrs = 8;
    for (uint32_t block = 0; block < gcn_function_num_blocks(self->fn); block++)
        instrs += gcn_function_block(self->fn, block)->num_instrs;
    RESERVE(self->arena, &self->nodes, instrs);
    RESERVE(self->arena, &self->values, 2 * instrs);
    RESERVE(self->arena, &self->inputs, 3 * instrs);
    RESERVE(self->arena, &self->writes, instrs + instrs / 2);
}

void trace_scan(trace *self) {
    uint32_t num_blocks = gcn_function_num_blocks(self->fn);
    locations_create(self);
    reserve_lists(self);
    trace_add_value(self, VALUE_UNDEFINED, false, 0, 0);
    trace_add_value(self, VALUE_CLOBBERED, false, 0, 0);
    GCN_PUSH(self->arena, &self->writes, (location_write){0});
    begin_segment(self, 0, false);
    self->first_segment = GCN_NEW(self->arena, uint32_t, num_blocks + 1);
    for (uint32_t id = 0; id < num_blocks; id++) {
        const gcn_block *block = gcn_function_block(self->fn, id);
        self->first_segment[id] = self->segments.count;
        begin_segment(self, id, false);
        for (uint32_t i = id ? 0 : scan_lds_setup(self, block); i < block->num_instrs; i++) {
            const uint32_t slot = lds_slot_of(self, block->instrs[i]);
            if (slot == GCN_NONE)
                scan_instr(self, block->instrs[i]);
            else
                scan_lds_access(self, block->instrs[i], slot);
        }
    }
    self->first_segment[num_blocks] = self->segments.count;
    begin_segment(self, num_blocks, false);
}
