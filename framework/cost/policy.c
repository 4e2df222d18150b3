/* Every threshold by which the passes, `max` and the fallback weigh modelled cycles. They come from
 * comparing the model with the simulator, on llc's code and ours (the benchmark, with --simulate
 * --passes).
 */
#include <gcnpipe/cost.h>

static const gcn_policy policy = {
    /* One instruction in 500, which LLVM's waits and hazards alone add or take away. */
    .noise = 0.002,
    /* A wave that the model finds worth nothing is simulated at -4% to +3%, and at about 0 on
     * average. So it may cost only a fraction of that spread. */
    .tolerance = 0.01,
    /* The modelled ratio of two codes is typically 4% from the simulated one. A gain must be larger
     * than that to be believed. */
    .margin = 0.05,
    /* Scratch memory must be set up for each launch, and drives other data out of L2. Neither is
     * modelled, so it must gain 10%, and that beyond the margin. */
    .scratch_margin = 0.15,
    /* Spills that have yet to be placed are only a guess. Where ours was no faster than LLVM's
     * final code, it has been modelled up to 26% faster than the forecast of that. */
    .forecast_margin = 0.4,
};

const gcn_policy *gcn_policy_get(void) {
    return &policy;
}
