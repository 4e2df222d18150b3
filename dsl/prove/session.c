/* One solver for many rules, and the answers that it has given. */
#include "prove/prover.h"

/* A solver keeps every formula, which slows it down, and counts its steps in 32 bits. So it is
 * replaced now and then, and after the search for a counterexample, which leaves many. */
enum { RULES_PER_SOLVER = 1024 };

const char *prover_version(gcn_context *context, gcn_severity severity) {
    const z3_library *library = z3_load(context, severity);
    return library ? library->get_full_version() : NULL;
}

proof_session *proof_session_open(gcn_context *context, gcn_arena *arena, uint32_t steps) {
    const z3_library *library = z3_load(context, GCN_ERROR);
    if (!library)
        return NULL;
    proof_session *self = GCN_NEW(arena, proof_session, 1);
    *self = (proof_session){solver_open(library, arena, steps), .steps = steps};
    return self;
}

void proof_session_close(proof_session *session) {
    if (session)
        solver_close(&session->z3);
}

solver *session_solver(proof_session *self) {
    solver *z3 = &self->z3;
    if (self->rules++ == RULES_PER_SOLVER || self->has_failed || z3->steps > INT32_MAX) {
        solver_close(z3);
        *self = (proof_session){solver_open(z3->library, z3->arena, self->steps),
                                .steps = self->steps, .rules = 1};
    }
    z3->step_limit = z3->steps + self->steps;
    return z3;
}

Z3_lbool ask(prover *self, formula question, Z3_model *example) {
    id_map *answered = &self->session->answered;
    const uint32_t id = Z3(self->z3, get_ast_id, question);
    if (id_map_get(answered, id) != GCN_NONE)
        return Z3_L_FALSE;
    const Z3_lbool answer = satisfy(self->z3, question, example);
    if (answer == Z3_L_FALSE)
        id_map_put(answered, self->z3->arena, id, id);
    return answer;
}
