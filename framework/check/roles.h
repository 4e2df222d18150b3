/* What an instruction means to the checker. */
#ifndef GCN_CHECK_ROLES_H
#define GCN_CHECK_ROLES_H

#include "target/processor.h"

#include <gcnpipe/ir.h>
#include <gcnpipe/occupancy.h>

typedef enum instr_role {
    /* These only carry values about, and may come and go. */
    ROLE_NOTHING,  /* debug instructions, hints, KILL and the header of a bundle */
    ROLE_UNDEFINE, /* IMPLICIT_DEF, and the making of a convergence token */
    ROLE_MOVE,     /* of a register or a constant */
    ROLE_SPILL,
    ROLE_RELOAD,
    ROLE_LANE_WRITE, /* an SGPR goes to one lane of a VGPR */
    ROLE_LANE_READ,
    /* These compute. They matter through those who read their results. */
    ROLE_PURE,   /* may be repeated anywhere; an invariant load, anywhere later */
    ROLE_PINNED, /* depends on which lanes run it, so it stays in its segment */
    ROLE_LOAD,
    ROLE_RAISING, /* may set a floating-point exception flag, so it passes nothing ordered */
    /* These are effects: each must happen once, in its segment. */
    ROLE_UNORDERED, /* in any order */
    ROLE_STORE,
    ROLE_ORDERED /* keeps its place among all accesses and effects */
} instr_role;

static inline bool has_role(const gcn_instr *instr, opcode_role role) {
    return opcode_role_of(instr->opcode) == role;
}

enum { OP_SEL = 4, OP_SEL_HI = 8 }; /* bits of a packed source's modifier */

/* The source of one half of the result. It follows its modifier. */
static inline const gcn_operand *packed_move_source(const gcn_instr *instr, uint32_t half) {
    return &instr->operands[2 + 2 * half];
}

/* A spill or a move is so only by its looks here: whether its slot or lane can be followed is for
 * the caller to see. With `final`, wait counts are placed, so all that emits code is an effect. */
instr_role role_of(const gcn_target *target, const gcn_instr *instr, bool final);

/* alias.c: whether the memory operands of a load show that nothing writes what it reads. */
bool reads_constant_memory(const gcn_instr *load);

/* The bytes of its slot that a spill or reload skips. */
int64_t spill_offset(const gcn_instr *spill);
/* For messages: without the memory operands, which are long and tell little. */
const char *quote_instr(const gcn_function *fn, const gcn_instr *instr, gcn_arena *arena);

/* Whether a definition is one that llc's allocator hangs on an ordinary instruction, to begin the
 * life of a piece that holds nothing. */
bool only_undefines(const gcn_target *target, const gcn_instr *instr,
                    const gcn_operand *definition);
/* Whether a definition changes no bit: such a one, one that only keeps the whole of a tuple live,
 * or the mark that holds a copy of exec in place. */
bool is_marker(const gcn_target *target, const gcn_instr *instr, const gcn_operand *definition);

static inline bool is_effect(instr_role role) {
    return role >= ROLE_UNORDERED;
}

static inline bool is_half(const gcn_operand *operand) {
    return operand->flags & (GCN_REG_LO16 | GCN_REG_HI16);
}

/* Whether an explicit operand names a part of a wider one. */
static inline bool is_part_of(const gcn_operand *part, const gcn_operand *tuple) {
    return tuple->count > part->count && !(part->flags & GCN_REG_IMPLICIT) &&
           gcn_spans_overlap(gcn_operand_span(tuple), gcn_operand_span(part));
}

static inline bool is_implicit_exec(const gcn_target *target, const gcn_operand *operand) {
    return (operand->flags & GCN_REG_IMPLICIT) && operand->piece == target->exec.first;
}

/* Whether a register steers the wave, rather than holding a value for some reader. */
bool is_wave_state(const gcn_target *target, const gcn_operand *operand);
/* The units that LLVM's prologues look after, as a bit set: the scratch descriptor, the stack,
 * frame and base pointers, and the place of exec during a whole-wave spill. */
const uint64_t *frame_registers(const gcn_function *fn, const gcn_budget *budget, gcn_arena *arena);
/* Whether a piece has a value per lane. */
bool is_vector_piece(const gcn_function *fn, uint32_t piece);
/* Whether a piece is marked as whole-wave, by its register's flag or by wwmReservedRegs. */
bool is_whole_wave_piece(const gcn_function *fn, uint32_t piece);

#endif
