#include "prove/solver.h"

#include <dlfcn.h>
#include <string.h>

const z3_library *z3_load(gcn_context *context, gcn_severity severity) {
    static z3_library functions;
    void *library = dlopen(Z3_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    bool complete = library != NULL;
#define Z3_LOAD(name) complete = complete && (functions.name = dlsym(library, "Z3_" #name));
    Z3_FUNCTIONS(Z3_LOAD)
    if (!complete)
        gcn_report(context, severity, gcn_nowhere(),
                   "'prove' needs Z3, which Debian's libz3-4 has: %s", dlerror());
    return complete ? &functions : NULL;
}

static Z3_tactic keep_tactic(solver *z3, Z3_tactic made) {
    Z3(z3, tactic_inc_ref, made);
    return made;
}

/* Z3's own choice of tactic takes longer to set up than most questions here take to answer. */
static Z3_tactic bit_blasting(solver *z3) {
    static const char *const steps[] = {"propagate-values", "solve-eqs", "fpa2bv",    "simplify",
                                        "ackermannize_bv",  "simplify",  "bit-blast", "sat"};
    Z3_tactic chain = keep_tactic(z3, Z3(z3, mk_tactic, "simplify"));
    for (size_t i = 0; i < GCN_COUNT_OF(steps); i++) {
        Z3_tactic first = chain, next = keep_tactic(z3, Z3(z3, mk_tactic, steps[i]));
        chain = keep_tactic(z3, Z3(z3, tactic_and_then, first, next));
        Z3(z3, tactic_dec_ref, first);
        Z3(z3, tactic_dec_ref, next);
    }
    return chain;
}

solver solver_open(const z3_library *library, gcn_arena *arena, uint32_t step_limit) {
    Z3_config config = library->mk_config();
    solver z3 = {library, library->mk_context(config), .step_limit = step_limit, .arena = arena};
    library->del_config(config);
    z3.tactic = bit_blasting(&z3);
    return z3;
}

void solver_close(solver *z3) {
    for (uint32_t i = 0; i < z3->models.count; i++)
        Z3(z3, model_dec_ref, z3->models.items[i]);
    Z3(z3, tactic_dec_ref, z3->tactic);
    Z3(z3, del_context);
}

/* Questions */

/* Z3's "resource limit" counts its steps, and so gives the same answer on any machine. */
static void limit_steps(solver *z3, Z3_solver search) {
    Z3_params settings = Z3(z3, mk_params);
    Z3(z3, params_inc_ref, settings);
    Z3(z3, params_set_uint, settings, Z3(z3, mk_string_symbol, "rlimit"),
       z3->step_limit - z3->steps);
    Z3(z3, solver_set_params, search, settings);
    Z3(z3, params_dec_ref, settings);
}

static void count_steps(solver *z3, Z3_solver search) {
    Z3_stats statistics = Z3(z3, solver_get_statistics, search);
    Z3(z3, stats_inc_ref, statistics);
    for (uint32_t i = 0; i < Z3(z3, stats_size, statistics); i++)
        if (strcmp(Z3(z3, stats_get_key, statistics, i), "rlimit count") == 0)
            z3->steps = Z3(z3, stats_get_uint_value, statistics, i);
    Z3(z3, stats_dec_ref, statistics);
}

Z3_lbool satisfy(solver *z3, formula wanted, Z3_model *example) {
    if (z3->steps >= z3->step_limit)
        return Z3_L_UNDEF;
    Z3_solver search = Z3(z3, mk_solver_from_tactic, z3->tactic);
    Z3(z3, solver_inc_ref, search);
    limit_steps(z3, search);
    Z3(z3, solver_assert, search, wanted);
    Z3_lbool answer = Z3(z3, solver_check, search);
    if (answer == Z3_L_TRUE) {
        *example = Z3(z3, solver_get_model, search);
        Z3(z3, model_inc_ref, *example);
        GCN_PUSH(z3->arena, &z3->models, *example);
    }
    count_steps(z3, search);
    Z3(z3, solver_dec_ref, search);
    return answer;
}

uint64_t value_in(solver *z3, Z3_model example, formula bits) {
    uint64_t value = 0;
    if (example)
        Z3(z3, model_eval, example, bits, true, &bits);
    Z3(z3, get_numeral_uint64, Z3(z3, simplify, bits), &value);
    return value;
}

/* Bit vectors */

formula constant(solver *z3, uint64_t value, uint32_t width) {
    return Z3(z3, mk_unsigned_int64, value, Z3(z3, mk_bv_sort, width));
}

formula unknown(solver *z3, const char *name, uint32_t width) {
    Z3_symbol symbol = Z3(z3, mk_string_symbol, name);
    return Z3(z3, mk_const, symbol, Z3(z3, mk_bv_sort, width));
}

uint32_t width_of(solver *z3, formula bits) {
    return Z3(z3, get_bv_sort_size, Z3(z3, get_sort, bits));
}

formula slice(solver *z3, formula bits, uint32_t first, uint32_t width) {
    return width == width_of(z3, bits) ? bits : Z3(z3, mk_extract, first + width - 1, first, bits);
}

formula resize(solver *z3, formula bits, uint32_t width) {
    uint32_t own = width_of(z3, bits);
    return width <= own ? slice(z3, bits, 0, width) : Z3(z3, mk_zero_ext, width - own, bits);
}

formula sign_extend_from(solver *z3, formula bits, uint32_t kept) {
    return Z3(z3, mk_sign_ext, width_of(z3, bits) - kept, slice(z3, bits, 0, kept));
}

enum { COUNT_WIDTH = 7 }; /* holds 0 to 64 */

formula count_ones(solver *z3, formula bits) {
    const uint32_t width = width_of(z3, bits);
    formula sum = constant(z3, 0, COUNT_WIDTH);
    for (uint32_t i = 0; i < width; i++)
        sum = Z3(z3, mk_bvadd, sum, resize(z3, slice(z3, bits, i, 1), COUNT_WIDTH));
    return resize(z3, sum, width);
}

formula count_zeros(solver *z3, formula bits, bool leading) {
    const uint32_t width = width_of(z3, bits);
    formula count = constant(z3, width, COUNT_WIDTH);
    for (uint32_t i = width; i-- > 0;) {
        formula ends_here = is_set(z3, slice(z3, bits, leading ? width - 1 - i : i, 1));
        count = Z3(z3, mk_ite, ends_here, constant(z3, i, COUNT_WIDTH), count);
    }
    return resize(z3, count, width);
}

void put_in_order(solver *z3, formula *a, formula *b) {
    formula first = *a;
    if (Z3(z3, get_ast_id, first) > Z3(z3, get_ast_id, *b)) {
        *a = *b;
        *b = first;
    }
}

/* Truth values */

formula bit_of_truth(solver *z3, formula truth) {
    formula one = constant(z3, 1, 1), zero = constant(z3, 0, 1);
    return Z3(z3, mk_ite, truth, one, zero);
}

formula is_set(solver *z3, formula bit) {
    return Z3(z3, mk_eq, bit, constant(z3, 1, 1));
}

formula differs(solver *z3, formula a, formula b) {
    return Z3(z3, mk_not, Z3(z3, mk_eq, a, b));
}

formula lies_within(solver *z3, formula number, int64_t least, int64_t most) {
    formula above = Z3(z3, mk_bvsle, constant(z3, (uint64_t)least, 64), number);
    return both(z3, above, Z3(z3, mk_bvsle, number, constant(z3, (uint64_t)most, 64)));
}

formula both(solver *z3, formula a, formula b) {
    formula parts[] = {a, b};
    return Z3(z3, mk_and, 2, parts);
}

formula either(solver *z3, formula a, formula b) {
    formula parts[] = {a, b};
    return Z3(z3, mk_or, 2, parts);
}
