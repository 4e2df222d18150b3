/* `fallback llvm`: the choice between our final code and LLVM's. */
#ifndef GCN_DSL_FALLBACK_H
#define GCN_DSL_FALLBACK_H

#include "pipeline.h"
#include "run/call_graph.h"

/* One function's two versions, and what bears on the choice between them. */
typedef struct rivals {
    const call_node *ours, *llvms;
    const kernel_settings *settings;
    uint32_t asked_waves; /* the most that a pass was told to reach, or 0 */
    bool awaits_callers;  /* a callee that is chosen before they are compiled */
    bool has_won;         /* by fallback_cannot_win */
} rivals;

/* Of several, the last in this order counts. */
typedef enum verdict {
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_ASKED_FOR,
    VERDICT_FORBIDDEN, /* by `no_new_spills` */
    VERDICT_NEEDED,    /* LLVM's code may be wrong */
} verdict;

static inline bool verdict_keeps_ours(verdict given) {
    return given == VERDICT_BETTER || given == VERDICT_ASKED_FOR || given == VERDICT_NEEDED;
}

verdict fallback_judge(const rivals *sides);
/* Whether a look at LLVM's scheduled code may pay, and whether that shows that ours will be kept.
 */
bool fallback_wants_forecast(const call_node *ours);
bool fallback_cannot_win(const call_node *ours, const call_node *llvms_scheduled);
/* Why the verdict goes to LLVM, as in "ours is modelled 3% slower"; NULL if it does not. */
const char *fallback_reason(gcn_arena *arena, const rivals *sides);

#endif
