# The fast pipeline: gcnpipe's scheduler, rematerialisation and allocator, once each.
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

let effort = 1;
let waves = 0;  # 0 leaves the choice to the cost model
let rewrite = true;  # false leaves out the rules, so that `gcnpipe check` can follow the result
let lds_spills = true;  # false keeps all spills out of LDS

stage pre_ra {
  function_info;
  fold_swizzles;
  if rewrite { localize; peephole; }
  schedule(effort: effort, waves: waves, tight: true);
  remat(waves: waves);
  sink;
  hoist;
}

stage regalloc {
  allocate(bank: sgpr, effort: effort, waves: waves);
  lower_sgpr_spills;
  allocate(bank: vgpr, effort: effort, waves: waves);
  if lds_spills { spill_to_lds; }
  widen_spills;
  pair_moves;
}

fallback llvm;
