/* Runs a random function on one wave, for a second opinion that shares nothing with the checker.
 *
 * Masks, branches, moves, spills and memory are real. Every other instruction computes a hash of
 * its opcode and inputs, so that a wrong input shows in the result. */
#ifndef GCN_TESTS_SIMULATE_H
#define GCN_TESTS_SIMULATE_H

#include <gcnpipe/ir.h>

/* Whether the two store, pass and return the same in each of `runs` runs on random inputs. */
bool behave_alike(const gcn_function *a, const gcn_function *b, uint32_t runs);

#endif
