/* Proves that the two sides of a rewrite rule compute the same. docs/rules.md says what counts. */
#ifndef GCN_DSL_PROVE_PROVE_H
#define GCN_DSL_PROVE_PROVE_H

#include "pipeline.h"

typedef struct proof_tally {
    uint32_t rules, proved;
} proof_tally;

/* One solver for many rules. It remembers its answers, since a rule asks the same questions on most
 * targets. */
typedef struct proof_session proof_session;

/* The solver's name and version. If there is none: NULL, after a message of that severity. */
const char *prover_version(gcn_context *context, gcn_severity severity);

/* `steps` bounds the solver's work on one rule. NULL, after an error, if there is no solver. */
proof_session *proof_session_open(gcn_context *context, gcn_arena *arena, uint32_t steps);
void proof_session_close(proof_session *session); /* accepts NULL */

/* Takes each rule of a bound pipeline, and reports an error for each that is not proved. Fails only
 * if it cannot begin. */
gcn_status prove_rules(proof_tally *out, proof_session *session, const pipeline *bound);

#endif
