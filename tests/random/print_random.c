/* print_random SEED [llc]: prints the random function of a seed, with a budget for llc if asked. */
#include "random/generate.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s SEED [llc]\n", argv[0]);
        return 2;
    }
    gcn_arena *arena = gcn_arena_create(NULL);
    uint32_t seed = (uint32_t)strtoul(argv[1], NULL, 10);
    fputs(random_mir(arena, seed, argc > 2 ? BUDGET_FOR_LLC : BUDGET_OF_SEED), stdout);
    gcn_arena_free(arena);
    return 0;
}
