load "allocate";
load "lower_sgpr_spills";
let waves = 0;

stage regalloc {
  allocate(bank: sgpr);
  lower_sgpr_spills;
  allocate(bank: vgpr, waves: waves);
}
