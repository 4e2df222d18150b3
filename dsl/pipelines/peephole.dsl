# The rule library: what llc leaves on the table before allocation. It defines no stage.
# `gcnpipe prove peephole` proves each rule, and the tests do so on every target.
version 1;

rules peephole {
  funnel_shifts; sums; bit_logic; selects; accumulators; products; narrow_products; divisions;
  addresses;
}

# A 64-bit rotation of a vector arrives as a 64-bit shift, a 32-bit shift and an OR. The first two
# rules make one half a funnel shift, and the last two then do the same for the other half.
rules funnel_shifts {
  rule rotate_left_low {
    match {
      %shifted = V_LSHLREV_B64_e64 n, %x;
      %carried = V_LSHRREV_B32_e32 m, %x.sub1;
      %low = V_OR_B32_e32 %shifted.sub0, %carried;
    }
    where   n > 0 && n < 32 && m == 32 - n;
    replace { %low = V_ALIGNBIT_B32_e64 %x.sub0, %x.sub1, m; }
  }
  rule rotate_right_high {
    match {
      %shifted = V_LSHRREV_B64_e64 n, %x;
      %carried = V_LSHLREV_B32_e32 m, %x.sub0;
      %high = V_OR_B32_e32 %shifted.sub1, %carried;
    }
    where   n > 0 && n < 32 && m == 32 - n;
    replace { %high = V_ALIGNBIT_B32_e64 %x.sub0, %x.sub1, n; }
  }
  rule shift_left_high {
    match   { %shifted = V_LSHLREV_B64_e64 n, %x; }
    where   n > 0 && n < 32;
    replace { %shifted.sub1 = V_ALIGNBIT_B32_e64 %x.sub1, %x.sub0, 32 - n; }
  }
  rule shift_right_low {
    match   { %shifted = V_LSHRREV_B64_e64 n, %x; }
    where   n > 0 && n < 32;
    replace { %shifted.sub0 = V_ALIGNBIT_B32_e64 %x.sub1, %x.sub0, n; }
  }
}

# V_XAD adds an XOR for free, but llc groups a sum without regard to it.
rules sums {
  rule xor_add {
    match   { %mixed = V_XOR_B32_e32 %a, %b;  %sum = V_ADD_U32_e32 %mixed, %c; }
    where   one_use(%mixed);
    replace { %sum = V_XAD_U32_e64 %a, %b, %c; }
  }
  rule xor_second_of_four {
    match {
      %mixed = V_XOR_B32_e32 %a, %b;
      %pair = V_ADD_U32_e32 %c, %d;
      %sum = V_ADD3_U32_e64 %pair, %mixed, %e;
    }
    where   one_use(%mixed) && one_use(%pair);
    replace { %rest = V_ADD3_U32_e64 %c, %d, %e;  %sum = V_XAD_U32_e64 %a, %b, %rest; }
  }
  rule xor_last_of_four {
    match {
      %mixed = V_XOR_B32_e32 %a, %b;
      %pair = V_ADD_U32_e32 %c, %d;
      %sum = V_ADD3_U32_e64 %pair, %e, %mixed;
    }
    where   one_use(%mixed) && one_use(%pair);
    replace { %rest = V_ADD3_U32_e64 %c, %d, %e;  %sum = V_XAD_U32_e64 %a, %b, %rest; }
  }
  rule two_xors_of_three {
    match {
      %first = V_XOR_B32_e32 %a, %b;
      %second = V_XOR_B32_e32 %c, %d;
      %sum = V_ADD3_U32_e64 %first, %e, %second;
    }
    where   one_use(%first) && one_use(%second);
    replace { %rest = V_XAD_U32_e64 %a, %b, %e;  %sum = V_XAD_U32_e64 %c, %d, %rest; }
  }
}

rules bit_logic {
  rule or_three {
    match   { %part = V_OR_B32_e32|V_AND_B32_e32 %a, %b;  %all = V_OR_B32_e32 %part, %c; }
    where   one_use(%part);
    replace { %all = V_OR3_B32_e64|V_AND_OR_B32_e64 %a, %b, %c; }
  }
  rule and_not {
    match   { %inverse = V_NOT_B32_e32 %a;  %both = V_AND_B32_e32 %inverse, %b; }
    where   one_use(%inverse);
    replace { %both = V_BFI_B32_e64 %a, 0, %b; }
  }
  # llc has fused the last XOR of a choice between bits with an addition.
  rule choice_add {
    match {
      %unlike = V_XOR_B32_e32 %a, %b;
      %flips = V_AND_B32_e32 %unlike, %mask;
      %sum = V_XAD_U32_e64 %flips, %b, %c;
    }
    where   one_use(%unlike) && one_use(%flips);
    replace { %choice = V_BFI_B32_e64 %mask, %a, %b;  %sum = V_ADD_U32_e32 %c, %choice; }
  }
}

rules selects {
  # The high half of a negated double. A source modifier of 1 flips the sign bit.
  rule negate_if_true {
    match {
      %negated = V_XOR_B32_e32 0x80000000, %x;
      %chosen = V_CNDMASK_B32_e64 0, %other, 0, %negated, %mask;
    }
    where   one_use(%negated);
    replace { %chosen = V_CNDMASK_B32_e64 0, %other, 1, %x, %mask; }
  }
  rule negate_if_false {
    match {
      %negated = V_XOR_B32_e32 0x80000000, %x;
      %chosen = V_CNDMASK_B32_e64 0, %negated, 0, %other, %mask;
    }
    where   one_use(%negated);
    replace { %chosen = V_CNDMASK_B32_e64 1, %x, 0, %other, %mask; }
  }
  rule increment_if {
    match {
      %next = V_ADD_U32_e32 1, %x;
      %chosen = V_CNDMASK_B32_e64 0, %x, 0, %next, %mask;
    }
    where   one_use(%next);
    replace { %chosen, _ = V_ADDC_U32_e64 0, %x, %mask, 0; }
  }
  # 0 <= x && x < n is one unsigned comparison, once n is not negative.
  rule within_bounds {
    match {
      %above = V_CMP_LT_I32_e64 -1, %x;
      %below = V_CMP_GT_I32_e64 %n, %x;
      %within = S_AND_B64 %above, %below;
    }
    where   in_class(%n, sreg_32) && one_use(%above) && one_use(%below);
    replace { %limit:sreg_32 = S_MAX_I32 %n, 0;  %within = V_CMP_GT_U32_e64 %limit, %x; }
  }
  # A step of a sorting network: the median with one end of the range or the other. The modifiers
  # make the smallest and the largest number of 0 and -1.
  rule min_or_max {
    match {
      %least = V_MIN_I32_e32 %a, %b;
      %most = V_MAX_I32_e32 %a, %b;
      %chosen = V_CNDMASK_B32_e64 0, %most, 0, %least, %mask;
    }
    where   one_use(%least) && one_use(%most);
    replace {
      %end = V_CNDMASK_B32_e64 2, -1, 1, 0, %mask;
      %chosen = V_MED3_I32_e64 %a, %b, %end;
    }
  }
  rule unsigned_min_or_max {
    match {
      %least = V_MIN_U32_e32 %a, %b;
      %most = V_MAX_U32_e32 %a, %b;
      %chosen = V_CNDMASK_B32_e64 0, %most, 0, %least, %mask;
    }
    where   one_use(%least) && one_use(%most);
    replace {
      %end = V_CNDMASK_B32_e64 0, -1, 0, 0, %mask;
      %chosen = V_MED3_U32_e64 %a, %b, %end;
    }
  }
  # llc inverts a uniform condition by way of a VGPR.
  rule invert_mask {
    match {
      %flag = V_CNDMASK_B32_e64 0, 0, 0, 1, %mask;
      %inverse = V_CMP_NE_U32_e64 1, %flag;
    }
    replace { %inverse = S_ANDN2_B64 $exec, %mask; }
  }
}

# The short multiply-add overwrites its addend, so llc first moves that into the result's register.
# The long one reads it where it is, or a constant from SGPRs.
rules accumulators {
  rule copied_addend {
    match   { %copy = COPY %c;  %sum = V_FMAC_F32_e32 %a, %b, %copy; }
    where   one_use(%copy) && has_feature(dot);
    replace { %sum = V_FMA_F32_e64 0, %a, 0, %b, 0, %c, 0, 0; }
  }
  rule constant_addend {
    match   { %moved = V_MOV_B32_e32 k;  %sum = V_FMAC_F32_e32 %a, %b, %moved; }
    where   one_use(%moved) && has_feature(dot);
    replace { %c:sreg_32 = S_MOV_B32 k;  %sum = V_FMA_F32_e64 0, %a, 0, %b, 0, %c, 0, 0; }
  }
  rule copied_double_addend {
    match   { %copy = COPY %c;  %sum = V_FMAC_F64_e32 %a, %b, %copy; }
    where   one_use(%copy) && has_feature(packed_fp32);
    replace { %sum = V_FMA_F64_e64 0, %a, 0, %b, 0, %c, 0, 0; }
  }
  rule constant_double_addend {
    match {
      %moved.sub0 = V_MOV_B32_e32 low;
      %moved.sub1 = V_MOV_B32_e32 high;
      %sum = V_FMAC_F64_e32 %a, %b, %moved;
    }
    where one_use(%moved) && has_feature(packed_fp32);
    replace {
      %c.sub0:sreg_64 = S_MOV_B32 low;
      %c.sub1 = S_MOV_B32 high;
      %sum = V_FMA_F64_e64 0, %a, 0, %b, 0, %c, 0, 0;
    }
  }
}

rules products {
  # Before CDNA 2, a 32-bit multiplication takes as long as four shifts.
  rule multiply_by_two_bits {
    match { %product = V_MUL_LO_U32_e64 %x, k; }
    where k > 0 && popcount(k) == 2 && busy_cycles(V_MUL_LO_U32_e64) > 8;
    replace {
      %odd = V_LSHL_ADD_U32_e64 %x, log2(k) - log2(k & -k), %x;
      %product = V_LSHLREV_B32_e32 log2(k & -k), %odd;
    }
  }
  # The same where llc has widened it to get the addition too, and only the low half is read.
  rule multiply_add_by_two_bits {
    match { %wide, _ = V_MAD_U64_U32_e64 %x, k, %y, 0; }
    where k > 0 && popcount(k) == 2 && busy_cycles(V_MAD_U64_U32_e64) > 8;
    replace {
      %odd = V_LSHL_ADD_U32_e64 %x, log2(k) - log2(k & -k), %x;
      %wide.sub0 = V_LSHL_ADD_U32_e64 %odd, log2(k & -k), %y.sub0;
    }
  }
  # A uniform stride times a uniform count, which llc has fused with a vector addition.
  rule uniform_product_add {
    match { %wide, _ = V_MAD_U64_U32_e64 %stride, k, %y, 0; }
    where in_class(%stride, sreg_32);
    replace {
      %product:sreg_32 = S_MUL_I32 %stride, k;
      %wide.sub0 = V_ADD_U32_e32 %product, %y.sub0;
    }
  }
}

# Where a 32-bit multiplication takes four times as long as a narrow one, its partial products are
# faster: a * b = a.lo * b.lo + (a.lo * b.hi + a.hi * b.lo << 16). A source modifier of 4 exchanges the
# halves, and 8 leaves them.
rules narrow_products {
  rule product_of_halves {
    match { %product = V_MUL_LO_U32_e64 %a, %b; }
    where in_class(%a, vgpr_32) && in_class(%b, vs_32) && busy_cycles(V_MUL_LO_U32_e64) > 12;
    replace {
      %crosses = V_PK_MUL_LO_U16 4, %a, 8, %b, 0, 0, 0, 0, 0;
      %high = V_ADD_U32_sdwa 0, %crosses, 0, %crosses, 0, 5, 0, 4, 5;
      %product = V_MAD_U32_U16_e64 0, %a, 0, %b, 0, %high, 0, 0;
    }
  }
  # A dot product adds the two crosses, which leaves room for an addend. That of CDNA 3 must not
  # exchange halves.
  rule product_add_of_halves {
    match { %wide, _ = V_MAD_U64_U32_e64 %a, %b, %c, 0; }
    where in_class(%a, vgpr_32) && in_class(%b, vs_32) && has_feature(dot) &&
          !has_feature(cdna3) && busy_cycles(V_MAD_U64_U32_e64) > 12;
    replace {
      %crosses = V_DOT2_U32_U16 4, %a, 8, %b, 8, 0, 0, 0, 0, 0, 0;
      %rest = V_LSHL_ADD_U32_e64 %crosses, 16, %c.sub0;
      %wide.sub0 = V_MAD_U32_U16_e64 0, %a, 0, %b, 0, %rest, 0, 0;
    }
  }
  rule product_plus {
    match { %product = V_MUL_LO_U32_e64 %a, %b;  %sum = V_ADD_U32_e32 %product, %c; }
    where in_class(%a, vgpr_32) && in_class(%b, vs_32) && one_use(%product) && has_feature(dot) &&
          !has_feature(cdna3) && busy_cycles(V_MUL_LO_U32_e64) > 12;
    replace {
      %crosses = V_DOT2_U32_U16 4, %a, 8, %b, 8, 0, 0, 0, 0, 0, 0;
      %rest = V_LSHL_ADD_U32_e64 %crosses, 16, %c;
      %sum = V_MAD_U32_U16_e64 0, %a, 0, %b, 0, %rest, 0, 0;
    }
  }
  # A remainder. The scalar unit negates the divisor, and `product_plus` does the rest.
  rule minus_product {
    match { %product = V_MUL_LO_U32_e64 %a, %b;  %rest = V_SUB_U32_e32 %c, %product; }
    where in_class(%a, vgpr_32) && in_class(%b, sreg_32) && one_use(%product) && has_feature(dot) &&
          busy_cycles(V_MUL_LO_U32_e64) > 12;
    replace {
      %negated:sreg_32 = S_MUL_I32 %b, -1;
      %opposite = V_MUL_LO_U32_e64 %a, %negated;
      %rest = V_ADD_U32_e32 %c, %opposite;
    }
  }
  # The high half of a 64-bit product, as two sums for `product_plus`.
  rule two_products_plus {
    match {
      %first = V_MUL_LO_U32_e64 %a, %b;
      %second = V_MUL_LO_U32_e64 %c, %d;
      %sum = V_ADD3_U32_e64 %e, %first, %second;
    }
    where one_use(%first) && one_use(%second) && has_feature(dot) &&
          busy_cycles(V_MUL_LO_U32_e64) > 12;
    replace { %part = V_ADD_U32_e32 %e, %first;  %sum = V_ADD_U32_e32 %part, %second; }
  }
  # Of a product with 24 bits, a narrow one misses only what the top byte gives to the top byte.
  rule product_with_constant {
    match { %b = S_MOV_B32 k;  %product = V_MUL_LO_U32_e64 %a, %b; }
    where k > 0 && k < 1 << 24 && busy_cycles(V_MUL_LO_U32_e64) > 8;
    replace {
      %top = V_MUL_U32_U24_sdwa 0, %a, 0, %b, 0, 3, 0, 3, 6;
      %product = V_MAD_U32_U24_e64 %a, %b, %top, 0;
    }
  }
  # SDWA needs that constant in a register.
  rule product_with_inline {
    match   { %product = V_MUL_LO_U32_e64 %a, k; }
    where   k > 0 && k <= 64 && popcount(k) > 2 && busy_cycles(V_MUL_LO_U32_e64) > 12;
    replace { %b:sreg_32 = S_MOV_B32 k;  %product = V_MUL_LO_U32_e64 %a, %b; }
  }
}

# llc divides by way of a reciprocal, which it estimates in floating point and then refines.
rules divisions {
  # For a uniform divisor, the two multiplications that refine it fit the scalar unit.
  rule uniform_reciprocal {
    match {
      %float = V_CVT_F32_U32_e32 %divisor;
      %inverse = V_RCP_IFLAG_F32_e32 %float;
      %scaled = V_MUL_F32_e32 0x4f7ffffe, %inverse;
      %estimate = V_CVT_U32_F32_e32 %scaled;
      %error = V_MUL_LO_U32_e64 %negated, %estimate;
      %correction = V_MUL_HI_U32_e64 %estimate, %error;
      %reciprocal = V_ADD_U32_e32 %estimate, %correction;
    }
    where in_class(%divisor, sreg_32) && in_class(%negated, sreg_32) && one_use(%error) &&
          one_use(%correction);
    replace {
      %s_estimate:sreg_32_xm0 = V_READFIRSTLANE_B32 %estimate;
      %s_error:sreg_32 = S_MUL_I32 %negated, %s_estimate;
      %s_correction:sreg_32 = S_MUL_HI_U32 %s_estimate, %s_error;
      %s_reciprocal:sreg_32 = S_ADD_U32 %s_estimate, %s_correction;
      %reciprocal = COPY %s_reciprocal;
    }
  }
  rule scalar_multiplier {
    match   { %copy = COPY %reciprocal;  %quotient = V_MUL_HI_U32_e64 %x, %copy; }
    where   in_class(%reciprocal, sreg_32) && in_class(%copy, vgpr_32);
    replace { %quotient = V_MUL_HI_U32_e64 %x, %reciprocal; }
  }
  # x >= d ? x - d : x corrects a remainder. If x is below d, the difference wraps to above x.
  rule subtract_if_fits {
    match {
      %fits = V_CMP_LE_U32_e64 %d, %x;
      %less = V_SUBREV_U32_e32 %d, %x;
      %rest = V_CNDMASK_B32_e64 0, %x, 0, %less, %fits;
    }
    replace { %rest = V_MIN_U32_e32 %x, %less; }
  }
  # A quotient is corrected twice. The subtraction between the two can tell whether d fits at first.
  rule fits_twice {
    match {
      %fits = V_CMP_LE_U32_e64 %d, %x;
      %once, _ = V_ADDC_U32_e64 0, %quotient, %fits, 0;
      %less = V_SUBREV_U32_e32 %d, %x;
      %rest = V_MIN_U32_e32 %x, %less;
      %fits_again = V_CMP_LE_U32_e64 %d, %rest;
      %twice, _ = V_ADDC_U32_e64 0, %once, %fits_again, 0;
    }
    where one_use(%fits) && one_use(%once) && one_use(%less) && one_use(%rest) &&
          one_use(%fits_again);
    replace {
      %difference, %borrow = V_SUB_CO_U32_e64 %x, %d, 0;
      %sum, _ = V_SUBB_U32_e64 %quotient, -1, %borrow, 0;
      %left = V_MIN_U32_e32 %x, %difference;
      %carry = V_CMP_LE_U32_e64 %d, %left;
      %twice, _ = V_ADDC_U32_e64 0, %sum, %carry, 0;
    }
  }
  # The same two for a uniform dividend. There, d fits twice if it fits into x / 2.
  rule scalar_subtract_if_fits {
    match { %less = S_SUB_I32 %x, %d;  S_CMP_GE_U32 %x, %d;  %rest = S_CSELECT_B32 %less, %x; }
    replace { %rest = S_MIN_U32 %x, %less; }
  }
  rule scalar_fits_twice {
    match {
      %next = S_ADD_I32 %quotient, 1;
      %less = S_SUB_I32 %x, %d;
      S_CMP_GE_U32 %x, %d;
      %once = S_CSELECT_B32 %next, %quotient;
      %rest = S_CSELECT_B32 %less, %x;
      %after = S_ADD_I32 %once, 1;
      S_CMP_GE_U32 %rest, %d;
      %twice = S_CSELECT_B32 %after, %once;
    }
    where one_use(%rest);
    replace {
      S_CMP_GE_U32 %x, %d;
      %sum:sreg_32 = S_ADDC_U32 %quotient, 0;
      %half:sreg_32 = S_LSHR_B32 %x, 1;
      S_CMP_GE_U32 %half, %d;
      %twice = S_ADDC_U32 %sum, 0;
    }
  }
}

# base[index] with a 32-bit index is one multiply-add, in place of an extension, a shift and two
# additions. llc copies the high half of a uniform base to a VGPR, which then goes too. Where the
# multiply-add is no slower than the two additions, it also pays without a shift to save.
rules addresses {
  rule indexed_address {
    match {
      %index.sub1 = V_ASHRREV_I32_e32 31, %index.sub0;
      %offset = V_LSHLREV_B64_e64 n, %index;
      %high = COPY %base.sub1;
      %address.sub0, %carry = V_ADD_CO_U32_e64 %base.sub0, %offset.sub0, 0;
      %address.sub1, _ = V_ADDC_U32_e64 %high, %offset.sub1, %carry, 0;
    }
    where   n >= 0 && n <= 6 && (one_use(%offset) || busy_cycles(V_MAD_I64_I32_e64) <= 8);
    replace { %address, _ = V_MAD_I64_I32_e64 %index.sub0, 1 << n, %base, 0; }
  }
  rule indexed_pointer {
    match {
      %index.sub1 = V_ASHRREV_I32_e32 31, %index.sub0;
      %offset = V_LSHLREV_B64_e64 n, %index;
      %address.sub0, %carry = V_ADD_CO_U32_e64 %base.sub0, %offset.sub0, 0;
      %address.sub1, _ = V_ADDC_U32_e64 %base.sub1, %offset.sub1, %carry, 0;
    }
    where   n >= 0 && n <= 6 && (one_use(%offset) || busy_cycles(V_MAD_I64_I32_e64) <= 8);
    replace { %address, _ = V_MAD_I64_I32_e64 %index.sub0, 1 << n, %base, 0; }
  }
  rule unsigned_indexed_address {
    match {
      %index.sub1 = V_MOV_B32_e32 0;
      %offset = V_LSHLREV_B64_e64 n, %index;
      %high = COPY %base.sub1;
      %address.sub0, %carry = V_ADD_CO_U32_e64 %base.sub0, %offset.sub0, 0;
      %address.sub1, _ = V_ADDC_U32_e64 %high, %offset.sub1, %carry, 0;
    }
    where   n >= 0 && n <= 6 && (one_use(%offset) || busy_cycles(V_MAD_I64_I32_e64) <= 8);
    replace { %address, _ = V_MAD_U64_U32_e64 %index.sub0, 1 << n, %base, 0; }
  }
  rule unsigned_indexed_pointer {
    match {
      %index.sub1 = V_MOV_B32_e32 0;
      %offset = V_LSHLREV_B64_e64 n, %index;
      %address.sub0, %carry = V_ADD_CO_U32_e64 %base.sub0, %offset.sub0, 0;
      %address.sub1, _ = V_ADDC_U32_e64 %base.sub1, %offset.sub1, %carry, 0;
    }
    where   n >= 0 && n <= 6 && (one_use(%offset) || busy_cycles(V_MAD_I64_I32_e64) <= 8);
    replace { %address, _ = V_MAD_U64_U32_e64 %index.sub0, 1 << n, %base, 0; }
  }
  # An offset that several bases share stays, but needs no extension.
  rule signed_offset {
    match {
      %index.sub1 = V_ASHRREV_I32_e32 31, %index.sub0;
      %offset = V_LSHLREV_B64_e64 n, %index;
    }
    where n > 0 && n < 32 && busy_cycles(V_LSHLREV_B64_e64) > 4;
    replace {
      %offset.sub1 = V_ASHRREV_I32_e32 32 - n, %index.sub0;
      %offset.sub0 = V_LSHLREV_B32_e32 n, %index.sub0;
    }
  }
  rule unsigned_offset {
    match { %index.sub1 = V_MOV_B32_e32 0;  %offset = V_LSHLREV_B64_e64 n, %index; }
    where n > 0 && n < 32 && busy_cycles(V_LSHLREV_B64_e64) > 4;
    replace {
      %offset.sub1 = V_LSHRREV_B32_e32 32 - n, %index.sub0;
      %offset.sub0 = V_LSHLREV_B32_e32 n, %index.sub0;
    }
  }
  rule byte_address {
    match {
      %sign = V_ASHRREV_I32_e32 31, %index;
      %high = COPY %base.sub1;
      %address.sub0, %carry = V_ADD_CO_U32_e64 %base.sub0, %index, 0;
      %address.sub1, _ = V_ADDC_U32_e64 %high, %sign, %carry, 0;
    }
    where   busy_cycles(V_MAD_I64_I32_e64) <= 8;
    replace { %address, _ = V_MAD_I64_I32_e64 %index, 1, %base, 0; }
  }
  rule byte_pointer {
    match {
      %sign = V_ASHRREV_I32_e32 31, %index;
      %address.sub0, %carry = V_ADD_CO_U32_e64 %base.sub0, %index, 0;
      %address.sub1, _ = V_ADDC_U32_e64 %base.sub1, %sign, %carry, 0;
    }
    where   busy_cycles(V_MAD_I64_I32_e64) <= 8;
    replace { %address, _ = V_MAD_I64_I32_e64 %index, 1, %base, 0; }
  }
}
