/* Ways to break a right result, as a faulty pass would. */
#ifndef GCN_TESTS_MUTATE_H
#define GCN_TESTS_MUTATE_H

#include "random/history.h"

/* The instruction that a mutation starts from. */
typedef struct site {
    gcn_function *fn;
    uint32_t block, index;
    const gcn_instr *instr;
    uint64_t *random;
} site;

typedef struct mutation {
    const char *name;
    step first, last;              /* the results that it is tried on */
    bool (*apply)(const site *at); /* false, with nothing changed, if it does not fit there */
} mutation;

enum { MUTATIONS = 17 };
extern const mutation mutations[MUTATIONS];

/* Applies it at some place in `fn`; false if there is none. */
bool mutate(gcn_function *fn, const mutation *way, uint64_t *random);

#endif
