/* See "Scalar Memory Operations", "Vector Memory Operations", "Flat Memory Instructions" and "Data
 * Share Operations" in the Vega instruction set manual. */
#include "executor/addresses.h"
#include "isa/vectorise.h"

#include <string.h>

/* A buffer's resource descriptor. */
typedef struct resource {
    uint64_t base;
    uint32_t stride, records, index_stride;
    uint32_t data_format; /* 0 if nothing is bound; with `adds_lane`, more bits of the stride */
    bool swizzles, adds_lane;
} resource;

static resource read_resource(const wave *self, const operand *descriptor) {
    const uint32_t *words = &self->registers.scalars[descriptor->first];
    return (resource){.base = words[0] | (uint64_t)(words[1] & 0xffff) << 32,
                      .stride = words[1] >> 16 & 0x3fff,
                      .records = words[2],
                      .index_stride = 8U << (words[3] >> 21 & 3),
                      .data_format = words[3] >> 15 & 15,
                      .swizzles = words[1] >> 31,
                      .adds_lane = words[3] >> 23 & 1};
}

uint64_t *add_access(wave *self, exec_space space, uint64_t lanes, uint32_t bytes) {
    worker *owner = self->worker;
    uint64_t *addresses = owner->addresses[owner->num_accesses];
    owner->accesses[owner->num_accesses++] = (exec_access){
        .site = wave_site(self, lanes), .space = space, .bytes = bytes, .addresses = addresses};
    return addresses;
}

static void scalar_access(wave *self, const memory_operands *operands, uint32_t bytes) {
    /* Each part of the address loses its two low bits before they are added. */
    uint64_t offset = (read_scalar(&self->registers, &operands->scalar_offset) & ~UINT64_C(3)) +
                      ((uint64_t)operands->modifiers.values[ISA_OFFSET] & ~UINT64_C(3));
    uint64_t base = read_scalar(&self->registers, &operands->base);
    if (operands->base.count == 4) {
        resource buffer = read_resource(self, &operands->base);
        uint64_t size = (uint64_t)buffer.records * (buffer.stride ? buffer.stride : 1);
        base = buffer.base;
        if (offset >= size)
            return;
        bytes = size - offset < bytes ? (uint32_t)(size - offset + 3) & ~3U : bytes;
    }
    uint64_t *addresses = add_access(self, EXEC_GLOBAL, wave_exec(self), bytes);
    FOR_ALL_LANES (lane)
        addresses[lane] = (base & ~UINT64_C(3)) + offset;
    self->worker->accesses[0].scalar = true;
}

static void lds_accesses(wave *self, const memory_operands *operands, const uint64_t *given,
                         uint32_t bytes) {
    const int32_t *modifiers = operands->modifiers.values;
    /* With equal offsets, only the first value of a pair is stored. */
    bool is_pair = modifiers[ISA_PAIR] &&
                   (modifiers[ISA_LOAD] || modifiers[ISA_OFFSET0] != modifiers[ISA_OFFSET1]);
    for (int half = 0; half < (is_pair ? 2 : 1); half++) {
        int32_t offset =
            modifiers[ISA_OFFSET] + modifiers[ISA_OFFSET0 + half] * modifiers[ISA_PAIR];
        uint64_t *addresses = add_access(self, EXEC_LDS, wave_exec(self), bytes);
        FOR_ALL_LANES (lane)
            addresses[lane] = (uint32_t)(given[lane] + (uint64_t)offset);
    }
}

/* Scratch memory is swizzled: a row holds one dword of each lane. `base` is an address for the
 * whole wave, so it counts 64 times what `offsets` do. */
static bool scratch_access(wave *self, uint64_t base, const uint64_t *offsets, uint64_t lanes,
                           uint32_t bytes) {
    int64_t rows = (int64_t)(base - SCRATCH_ADDRESS - wave_scratch_offset(self));
    if (lanes && rows % (int64_t)sizeof(register_row))
        return wave_fault(
            self, EXEC_BAD_SCRATCH, GCN_NONE,
            "the wave's offset into scratch memory reaches the dwords of other lanes");
    uint64_t *addresses = add_access(self, EXEC_SCRATCH, lanes, bytes);
    FOR_ALL_LANES (lane)
        addresses[lane] = (uint64_t)(rows / EXEC_LANES + (int32_t)offsets[lane]);
    self->worker->scratch_dwords += (bytes + 3) / 4;
    return true;
}

static bool flat_scratch_access(wave *self, const uint64_t *offsets, uint64_t lanes,
                                uint32_t bytes) {
    operand base = register_operand(REG_FLAT_SCRATCH, 2);
    return wave_require_defined(self, &base, lanes, "base of scratch memory") &&
           scratch_access(self, read_scalar(&self->registers, &base), offsets, lanes, bytes);
}

static void global_access(wave *self, const uint64_t *given, uint64_t lanes, uint32_t bytes) {
    memcpy(add_access(self, EXEC_GLOBAL, lanes, bytes), given, sizeof(isa_values));
}

/* The aperture is told from the address before its offset is added. */
static bool flat_accesses(wave *self, const uint64_t *given, int64_t offset, uint32_t bytes) {
    uint64_t lanes = wave_exec(self), shared = 0, private = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t aperture = (given[lane] - (uint64_t)offset) >> 32 << 32;
        shared |= (uint64_t)(aperture == EXEC_SHARED_APERTURE) << lane;
        private |= (uint64_t)(aperture == EXEC_PRIVATE_APERTURE) << lane;
    }
    if (lanes & ~shared & ~private)
        global_access(self, given, lanes & ~shared & ~private, bytes);
    if (shared) {
        uint64_t *addresses = add_access(self, EXEC_LDS, shared, bytes);
        FOR_ALL_LANES (lane)
            addresses[lane] = (uint32_t)given[lane];
    }
    return !private || flat_scratch_access(self, given, private, bytes);
}

static uint64_t element_offset(const resource *buffer, uint64_t index, uint64_t offset) {
    uint64_t stride = buffer->stride | (buffer->adds_lane ? buffer->data_format << 14 : 0);
    if (!buffer->swizzles)
        return index * stride + offset;
    uint64_t group = buffer->index_stride;
    return (index / group * stride + offset / 4 * 4) * group + index % group * 4 + offset % 4;
}

/* For the part of an access that begins `skipped` bytes into it. An instruction with an index
 * counts records, any other counts bytes, and a private buffer has no limit. */
static uint64_t lanes_in_range(const resource *buffer, bool is_indexed, const uint64_t *indices,
                               const uint64_t *offsets, uint32_t skipped) {
    if (buffer->adds_lane && !is_indexed)
        return ALL_LANES;
    if (!buffer->adds_lane && !buffer->data_format)
        return 0;
    bool counts_records = is_indexed && buffer->stride;
    uint64_t lanes = 0;
    FOR_ALL_LANES (lane) {
        uint64_t position = counts_records ? indices[lane] : offsets[lane] + skipped;
        lanes |= (uint64_t)(position < buffer->records) << lane;
    }
    return lanes;
}

static bool buffer_accesses(wave *self, const memory_operands *operands, const uint64_t *given,
                            uint32_t bytes) {
    const int32_t *modifiers = operands->modifiers.values;
    resource buffer = read_resource(self, &operands->base);
    uint64_t base = buffer.base + (uint32_t)read_scalar(&self->registers, &operands->scalar_offset);
    uint64_t lanes = wave_exec(self), offsets[EXEC_LANES], indices[EXEC_LANES];
    bool is_indexed = modifiers[ISA_IDXEN];
    uint32_t shift = is_indexed ? 32 : 0, offset = (uint32_t)modifiers[ISA_OFFSET];
    FOR_ALL_LANES (lane)
        offsets[lane] = (uint32_t)((given[lane] >> shift) + offset);
    if (buffer.swizzles && buffer.adds_lane && !is_indexed &&
        buffer.base - SCRATCH_ADDRESS <= UINT32_MAX)
        return scratch_access(self, base, offsets, lanes, bytes);

    FOR_ALL_LANES (lane)
        indices[lane] = (is_indexed ? (uint32_t)given[lane] : 0) + (buffer.adds_lane ? lane : 0);
    uint32_t last_dword = (bytes - 1) & ~3U;
    bool whole = !buffer.swizzles &&
                 !(lanes & ~lanes_in_range(&buffer, is_indexed, indices, offsets, last_dword));
    uint32_t part = whole || bytes < 4 || modifiers[ISA_ATOMIC] ? bytes : 4;
    for (uint32_t done = 0; done < bytes; done += part) {
        uint64_t within = lanes & lanes_in_range(&buffer, is_indexed, indices, offsets, done);
        uint64_t *addresses = add_access(self, EXEC_GLOBAL, within, part);
        FOR_ALL_LANES (lane)
            addresses[lane] = base + element_offset(&buffer, indices[lane], offsets[lane] + done);
    }
    return true;
}

VECTORISED static bool vector_accesses(wave *self, isa_form form, const memory_operands *operands,
                                       uint32_t bytes) {
    isa_values given;
    read_operand(&self->registers, &operands->lane_address, given, EXEC_LANES);
    if (form == ISA_BUFFER)
        return buffer_accesses(self, operands, given, bytes);
    if (form == ISA_DS) {
        if (operands->modifiers.values[ISA_ADDS_LANE]) {
            FOR_ALL_LANES (lane)
                given[lane] = (self->registers.scalars[REG_M0] & 0xffff) + 4 * (uint64_t)lane;
        }
        lds_accesses(self, operands, given, bytes);
        return true;
    }
    int64_t offset = operands->modifiers.values[ISA_OFFSET];
    uint64_t base = read_scalar(&self->registers, &operands->base) + (uint64_t)offset;
    FOR_ALL_LANES (lane)
        given[lane] += base;
    if (form == ISA_FLAT)
        return flat_accesses(self, given, offset, bytes);
    if (form == ISA_SCRATCH)
        return flat_scratch_access(self, given, wave_exec(self), bytes);
    global_access(self, given, wave_exec(self), bytes);
    return true;
}

bool find_accesses(wave *self, const instruction *current, uint32_t bytes) {
    const memory_operands *operands = current->memory;
    const operand *parts[] = {&operands->lane_address, &operands->base, &operands->scalar_offset};
    isa_form form = current->described->form;
    uint64_t lanes = form == ISA_SMEM ? ALL_LANES : wave_exec(self), poisoned = 0;
    for (size_t i = 0; i < GCN_COUNT_OF(parts); i++) {
        if (!wave_require_defined(self, parts[i], lanes, "address"))
            return false;
        poisoned |= poisoned_lanes(&self->registers, parts[i]);
    }
    if (form == ISA_SMEM)
        scalar_access(self, operands, bytes);
    else if (!vector_accesses(self, form, operands, bytes))
        return false;
    for (uint32_t i = 0; i < self->worker->num_accesses; i++)
        self->worker->accesses[i].poisoned = poisoned;
    return true;
}
