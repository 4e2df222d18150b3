/* Which registers are taken at which positions, as one bit each. */
#ifndef ALLOCATE_TIMELINE_H
#define ALLOCATE_TIMELINE_H

#include "regset.h"

#include <gcnpipe/memory.h>

/* A chunk is 64 positions. */
typedef struct chunk_summary {
    regset some, all; /* the registers that are taken at some and at all of them */
} chunk_summary;

typedef struct timeline {
    uint32_t registers;
    uint64_t *words; /* per chunk and register */
    chunk_summary *chunks;
} timeline;

timeline timeline_new(uint32_t registers, uint32_t positions, gcn_arena *arena);
void timeline_take(timeline *self, uint32_t reg, uint32_t start, uint32_t end);
void timeline_release(timeline *self, uint32_t reg, uint32_t start, uint32_t end);
/* Those of `candidates` that are free from `start` up to `end`. */
regset timeline_free(const timeline *self, regset candidates, uint32_t start, uint32_t end);
/* The earliest position, `floor` at the least, from which `reg` is free up to `end`. */
uint32_t timeline_free_since(const timeline *self, uint32_t reg, uint32_t floor, uint32_t end);

#endif
