/* Stands in for the prover in a build that lacks Z3. */
#include "prove/prove.h"

const char *prover_version(gcn_context *context, gcn_severity severity) {
    gcn_report(context, severity, gcn_nowhere(),
               "this gcnpipe was built without Z3, which 'prove' needs; install libz3-dev and "
               "build it again");
    return NULL;
}

proof_session *proof_session_open(gcn_context *context, gcn_arena *arena, uint32_t steps) {
    (void)arena, (void)steps;
    prover_version(context, GCN_ERROR);
    return NULL;
}

void proof_session_close(proof_session *session) {
    (void)session;
}

gcn_status prove_rules(proof_tally *out, proof_session *session, const pipeline *bound) {
    (void)out, (void)session, (void)bound;
    return GCN_FAILED;
}
