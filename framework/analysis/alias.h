/* Whether two memory instructions may touch the same bytes. */
#ifndef GCN_ANALYSIS_ALIAS_H
#define GCN_ANALYSIS_ALIAS_H

#include <gcnpipe/dependence.h>

/* The memories behind the address spaces. No two overlap. */
enum { MEMORY_GLOBAL, MEMORY_GDS, MEMORY_LDS, MEMORY_PRIVATE, MEMORY_COUNT };
enum { ALL_MEMORIES = (1 << MEMORY_COUNT) - 1 };

/* A transfer between vector memory and LDS, recognised as SIInstrInfo::isLDSDMA does. Each lane
 * has its own dword of LDS, so the transfer covers more than its memory operand says. */
static inline bool is_lds_transfer(const gcn_instr *instr) {
    const uint64_t both = GCN_OP_VALU | GCN_OP_VMEM;
    return (instr->opcode->flags & (both | GCN_OP_SPILL)) == both;
}

/* One bit for each memory that the instruction may touch. */
uint32_t memories_of(const gcn_instr *instr);

#endif
