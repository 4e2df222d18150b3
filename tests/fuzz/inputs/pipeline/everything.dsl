version 1;
target gfx90a;
load "schedule";
load "remat";
let n = min(3, 1 << 2) * -(2 % 5);
if target == gfx90a && has_feature(mfma) { let f = 0.5; } else { let f = 1.5; }

rules small {
  rule fold {
    match   { %k = V_MOV_B32_e32 k;  %s = V_ADD_U32_e32|V_OR_B32_e32 %k, %x; }
    where   one_use(%k) && is_inline(k) && in_class(%x, vgpr_32);
    replace { %t:vgpr_32 = COPY %x;  %s = V_ADD_U32_e32|V_OR_B32_e32 k, %t; }
  }
  rule shift {
    match   { %p = V_MUL_LO_U32_e64 %x, k; }
    where   k > 0 && popcount(k) == 1;
    replace { %p = V_LSHLREV_B32_e32 log2(k), %x; }
  }
}

sequence squeeze { schedule(goal: pressure, order: "1 ds_read, 2 valu"); remat(waves: 8); }

stage pre_ra {
  repeat 3 { small; }
  for "f*", "g" {
    best by occupancy, cycles { { squeeze; } { } }
    try { schedule; } keep if cycles < old.cycles * f || limited_by != vgprs;
  }
  if !is_kernel { expect instructions > n; }
}

fallback llvm;
expect "f": spills == 0;
