/* The memory operand of a spill, spelt as llc spells it. */
#include "mir/document.h"

void gcn_instr_set_frame_access(gcn_function *fn, gcn_instr *instr, uint32_t frame, uint32_t offset,
                                uint32_t bytes) {
    gcn_arena *arena = gcn_function_arena(fn);
    const gcn_frame_object *object = gcn_function_frame_object(fn, frame);
    bool store = instr->opcode->flags & GCN_OP_SPILL ? instr->opcode->num_defs == 0
                                                     : (instr->opcode->flags & GCN_OP_STORE) != 0;
    gcn_access *access = GCN_NEW(arena, gcn_access, 1);
    *access = (gcn_access){.flags = store ? GCN_ACCESS_STORE : GCN_ACCESS_LOAD,
                           .space = MIR_SPACE_PRIVATE,
                           .bytes = bytes,
                           .offset = offset};
    access->base = gcn_arena_format(
        arena, "%%%sstack.%u", object->flags & GCN_FRAME_FIXED ? "fixed-" : "", object->number);

    text_buffer text = {.arena = arena};
    text_format(&text, store ? "store (s%u) into %s" : "load (s%u) from %s", bytes * 8,
                access->base);
    if (offset)
        text_format(&text, " + %u", offset);
    uint32_t alignment = (object->alignment | offset) & (0 - (object->alignment | offset));
    if (alignment != bytes)
        text_format(&text, ", align %u", alignment);
    text_format(&text, ", addrspace %d", MIR_SPACE_PRIVATE);
    access->text = text_string(&text);
    instr->accesses = gcn_arena_copy(arena, &access, 1, sizeof access);
    instr->num_accesses = 1;
}
