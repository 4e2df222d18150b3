# The pipeline that searches harder; -D effort=N says how hard.
version 1;

include "peephole";
load "function_info";
load "schedule";
load "remat";
load "hoist";
load "allocate";
load "lower_sgpr_spills";

let effort = 4;
let waves = 0;  # 0 leaves the choice to the cost model
let rewrite = true;  # false leaves only what the checker proves equivalent

stage pre_ra {
  function_info;
  if rewrite { peephole; }
  schedule(effort: effort, waves: waves, tight: true);
  best by cycles {
    { }
    { remat(waves: waves); schedule(effort: effort, waves: waves, tight: true); }
  }
  hoist;
}

stage regalloc {
  allocate(bank: sgpr, effort: effort, waves: waves);
  lower_sgpr_spills;
  allocate(bank: vgpr, effort: effort, waves: waves);
}

fallback llvm;
