# The pipeline that searches harder; -D effort=N says how hard.
version 1;

include "peephole";
load "function_info";
load "localize";
load "fold_swizzles";
load "schedule";
load "remat";
load "sink";
load "hoist";
load "allocate";
load "lower_sgpr_spills";
load "spill_to_lds";
load "widen_spills";
load "pair_moves";

let effort = 4;
let waves = 0;  # 0 leaves the choice to the cost model
let rewrite = true;  # false leaves out the rules, so that `gcnpipe check` can follow the result
let lds_spills = true;  # false keeps all spills out of LDS

sequence pack { schedule(effort: effort, waves: waves, tight: true); }

sequence finish {
  sink;
  hoist;
  allocate(bank: sgpr, effort: effort, waves: waves);
  lower_sgpr_spills;
  allocate(bank: vgpr, effort: effort, waves: waves);
  if lds_spills { spill_to_lds; }
  widen_spills;
  pair_moves;
}

stage pre_ra {
  function_info;
  fold_swizzles;
  if rewrite { localize; peephole; }
  pack;
}

# Each candidate is judged by its real allocation.
stage regalloc {
  best by weighed_cycles {
    { finish; }
    { remat(waves: waves); finish; }
    { remat(waves: waves); pack; finish; }
    { remat(waves: waves, margin: 4); schedule(waves: waves); finish; }
    { remat(waves: waves, margin: 2); pack; remat(waves: waves); pack; finish; }
    { schedule(goal: pressure, effort: effort, tight: true); remat(waves: waves, tolerance: 10); pack; finish; }
  }
}

fallback llvm;
