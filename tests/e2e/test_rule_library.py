"""Each rule of the library fires, holds back where it must, and keeps the values."""

import json
import random
import re

from harness import ROOT, TARGETS, Case
from straight_line import INPUTS, results

# %1 to %5 are words, %6 is a pair of VGPRs, %7 a pair of SGPRs and %8 a lane mask.
HEAD = """\
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr1, $vgpr2, $vgpr3, $vgpr4, $vgpr5, $vgpr6_vgpr7, $sgpr4_sgpr5, $sgpr6_sgpr7
    %1:vgpr_32 = COPY $vgpr1
    %2:vgpr_32 = COPY $vgpr2
    %3:vgpr_32 = COPY $vgpr3
    %4:vgpr_32 = COPY $vgpr4
    %5:vgpr_32 = COPY $vgpr5
    %6:vreg_64_align2 = COPY $vgpr6_vgpr7
    %7:sreg_64 = COPY $sgpr4_sgpr5
    %8:sreg_64_xexec = COPY $sgpr6_sgpr7
"""
# By a result's first digit.
CLASSES = {"1": "vgpr_32", "2": "vreg_64_align2", "3": "sreg_64_xexec", "4": "sreg_32"}
EDGES = 0, 1, 2, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1
SHARED = "S_ENDPGM 0,", "S_ENDPGM 0, implicit %10,"
XOR_AND_PAIR = "%10 = V_XOR_B32_e32 %1, %2; %11 = V_ADD_U32_e32 %3, %4; "
NEGATED = "%10 = V_XOR_B32_e32 -2147483648, %1; "
MIN_AND_MAX = ("%10 = V_MIN_I32_e32 %1, %2; %11 = V_MAX_I32_e32 %2, %1;"
               "%12 = V_CNDMASK_B32_e64 0, %11, 0, %10, %8")
ACCUMULATE = "%10 = V_FMAC_F32_e32 %1, %2, %10, implicit $mode"
ACCUMULATE_DOUBLE = "%20 = V_FMAC_F64_e32 %6, %6, %20, implicit $mode"
SCALAR_FITS = ("%40 = S_SUB_I32 %7.sub0, %7.sub1, implicit-def $scc;"
               "S_CMP_GE_U32 %7.sub0, %7.sub1, implicit-def $scc;")
PRODUCT = "%10 = V_MUL_LO_U32_e64 %1, %7.sub0;"
SIGN = "%11 = V_ASHRREV_I32_e32 31, %1;"
SIGNED = "undef %20.sub0 = COPY %1; %20.sub1 = V_ASHRREV_I32_e32 31, %20.sub0;"
UNSIGNED = "undef %20.sub0 = COPY %1; %20.sub1 = V_MOV_B32_e32 0;"
SHIFTED = "%21 = V_LSHLREV_B64_e64 4, %20;"
OFFSET = "%21.sub0", "%21.sub1"


def vector_sum(low, high, base=("%6.sub0", "%6.sub1")):
    return (f"undef %22.sub0, %30 = V_ADD_CO_U32_e64 {base[0]}, {low}, 0;"
            f"%22.sub1, %31 = V_ADDC_U32_e64 {base[1]}, {high}, %30, 0")


def scalar_sum(low, high):
    return "%10 = COPY %7.sub1;" + vector_sum(low, high, ("%7.sub0", "%10"))


# Per rule: code on which it fires, the result that is read, and an edit that holds it back.
RULES = {
    "rotate_left_low": (
        "%20 = V_LSHLREV_B64_e64 7, %6; %10 = V_LSHRREV_B32_e32 25, %6.sub1;"
        "%11 = V_OR_B32_e32 %20.sub0, %10", "%11", ("25,", "24,")),
    "rotate_right_high": (
        "%20 = V_LSHRREV_B64_e64 7, %6; %10 = V_LSHLREV_B32_e32 25, %6.sub0;"
        "%11 = V_OR_B32_e32 %10, %20.sub1", "%11", ("%6.sub0", "%6.sub1")),
    "shift_left_high": ("%20 = V_LSHLREV_B64_e64 31, %6", "%20.sub1", ("31,", "32,")),
    "shift_right_low": ("%20 = V_LSHRREV_B64_e64 1, %6", "%20.sub0", ("%20.sub0", "%20")),
    "xor_add": ("%10 = V_XOR_B32_e32 %1, %2; %11 = V_ADD_U32_e32 %3, %10", "%11", SHARED),
    "xor_second_of_four": (XOR_AND_PAIR + "%12 = V_ADD3_U32_e64 %11, %10, %5", "%12", SHARED),
    "xor_last_of_four": (XOR_AND_PAIR + "%12 = V_ADD3_U32_e64 %11, %5, %10", "%12", SHARED),
    "two_xors_of_three": (
        "%10 = V_XOR_B32_e32 %1, %2; %11 = V_XOR_B32_e32 %3, %4;"
        "%12 = V_ADD3_U32_e64 %10, %5, %11", "%12", SHARED),
    "or_three": (
        "%10 = V_OR_B32_e32 %1, %2; %11 = V_OR_B32_e32 %10, %3;"
        "%12 = V_AND_B32_e32 %11, %4; %13 = V_OR_B32_e32 %5, %12", "%13",
        ("S_ENDPGM 0,", "S_ENDPGM 0, implicit %10, implicit %12,")),
    "and_not": ("%10 = V_NOT_B32_e32 %1; %11 = V_AND_B32_e32 %10, %2", "%11", SHARED),
    "choice_add": (
        "%10 = V_XOR_B32_e32 %1, %2; %11 = V_AND_B32_e32 %3, %10; %12 = V_XAD_U32_e64 %2, %11, %4",
        "%12", ("%2, %11", "%5, %11")),
    "min_or_max": (MIN_AND_MAX, "%12", ("MAX_I32", "MAX_U32")),
    "unsigned_min_or_max": (MIN_AND_MAX.replace("I32", "U32"), "%12", SHARED),
    "copied_addend": ("%10 = COPY %3;" + ACCUMULATE, "%10", ("%1, %2, %10", "%1, %10, %10")),
    "constant_addend": (
        "%10 = V_MOV_B32_e32 1057698007;" + ACCUMULATE, "%10", ("%1, %2, %10", "%7.sub0, %2, %10")),
    "copied_double_addend": (
        "%20 = COPY %7;" + ACCUMULATE_DOUBLE, "%20", ("%6, %6, %20", "%20, %6, %20")),
    "constant_double_addend": (
        "undef %20.sub0 = V_MOV_B32_e32 1442388068; %20.sub1 = V_MOV_B32_e32 -1070944736;"
        + ACCUMULATE_DOUBLE, "%20", ("%6, %6, %20", "%7, %6, %20")),
    "product_of_halves": ("%10 = V_MUL_LO_U32_e64 %7.sub0, %1", "%10", ("%7.sub0", "-7")),
    "product_add_of_halves": (
        "%20, %30 = V_MAD_U64_U32_e64 %1, %2, %6, 0", "%20.sub0", ("%20.sub0", "%20")),
    "product_plus": (PRODUCT + "%11 = V_ADD_U32_e32 %3, %10", "%11", SHARED),
    "minus_product": (PRODUCT + "%11 = V_SUB_U32_e32 %3, %10", "%11", ("%7.sub0", "%2")),
    "two_products_plus": (
        PRODUCT + "%11 = V_MUL_LO_U32_e64 %2, %3; %12 = V_ADD3_U32_e64 %4, %10, %11", "%12",
        SHARED),
    "product_with_inline": ("%10 = V_MUL_LO_U32_e64 %1, 43", "%10", ("43", "-11")),
    "product_with_constant": (
        "%40 = S_MOV_B32 16777215; %10 = V_MUL_LO_U32_e64 %1, %40", "%10", ("215", "216")),
    "fits_twice": (
        "%30 = V_CMP_LE_U32_e64 %2, %1; %12, %31 = V_ADDC_U32_e64 0, %3, %30, 0;"
        "%10 = V_SUBREV_U32_e32 %2, %1; %11 = V_MIN_U32_e32 %10, %1;"
        "%32 = V_CMP_LE_U32_e64 %2, %11; %13, %33 = V_ADDC_U32_e64 0, %12, %32, 0", "%13", SHARED),
    "scalar_subtract_if_fits": (
        SCALAR_FITS + "%41 = S_CSELECT_B32 %40, %7.sub0, implicit $scc", "%41",
        ("GE_U32", "GE_I32")),
    "scalar_fits_twice": (
        "%42 = S_ADD_I32 %8.sub0, 1, implicit-def $scc;" + SCALAR_FITS
        + "%43 = S_CSELECT_B32 %42, %8.sub0, implicit $scc;"
        "%44 = S_CSELECT_B32 %40, %7.sub0, implicit $scc;"
        "%45 = S_ADD_I32 %43, 1, implicit-def $scc; S_CMP_GE_U32 %44, %7.sub1, implicit-def $scc;"
        "%46 = S_CSELECT_B32 %45, %43, implicit $scc", "%46", ("%44, %7.sub1", "%44, %7.sub0")),
    "signed_offset": (SIGNED + SHIFTED[:-1], "%21", ("e64 4,", "e64 32,")),
    "unsigned_offset": (UNSIGNED + SHIFTED[:-1], "%21", ("e32 0", "e32 1")),
    "negate_if_true": (NEGATED + "%11 = V_CNDMASK_B32_e64 0, %2, 0, %10, %8", "%11", SHARED),
    "negate_if_false": (
        NEGATED + "%11 = V_CNDMASK_B32_e64 0, %10, 0, %2, %8", "%11",
        ("-2147483648", "1073741825")),
    "increment_if": (
        "%10 = V_ADD_U32_e32 1, %1; %11 = V_CNDMASK_B32_e64 0, %1, 0, %10, %8", "%11",
        ("0, %1, 0", "0, %2, 0")),
    "invert_mask": (
        "%10 = V_CNDMASK_B32_e64 0, 0, 0, 1, %8; %30 = V_CMP_NE_U32_e64 1, %10", "%30",
        ("0, 0, 0, 1", "0, 0, 0, 2")),
    "multiply_by_two_bits": ("%10 = V_MUL_LO_U32_e64 %1, 40", "%10", ("40", "41")),
    "multiply_add_by_two_bits": (
        "%20, %30 = V_MAD_U64_U32_e64 %1, 12, %6, 0", "%20.sub0", ("%20.sub0", "%20")),
    "uniform_product_add": (
        "%20, %30 = V_MAD_U64_U32_e64 %7.sub0, 7, %6, 0", "%20.sub0", ("%7.sub0", "%1")),
    "within_bounds": (
        "%30 = V_CMP_LT_I32_e64 -1, %1; %31 = V_CMP_GT_I32_e64 %7.sub0, %1;"
        "%32 = S_AND_B64 %31, %30, implicit-def dead $scc", "%32", ("-1, %1", "-1, %2")),
    "uniform_reciprocal": (
        "%10 = V_CVT_F32_U32_e32 %7.sub0, implicit $mode;"
        "%11 = V_RCP_IFLAG_F32_e32 %10, implicit $mode;"
        "%12 = V_MUL_F32_e32 1333788670, %11, implicit $mode;"
        "%13 = V_CVT_U32_F32_e32 %12, implicit $mode; %14 = V_MUL_LO_U32_e64 %7.sub1, %13;"
        "%15 = V_MUL_HI_U32_e64 %13, %14; %16 = V_ADD_U32_e32 %13, %15", "%16", ("%7.sub0", "%1")),
    "scalar_multiplier": (
        "%10 = COPY %7.sub0; %11 = V_MUL_HI_U32_e64 %1, %10", "%11", ("%1, %10", "%7.sub1, %10")),
    "subtract_if_fits": (
        "%30 = V_CMP_LE_U32_e64 %2, %1; %10 = V_SUBREV_U32_e32 %2, %1;"
        "%11 = V_CNDMASK_B32_e64 0, %1, 0, %10, %30", "%11", ("LE_U32", "LE_I32")),
    "indexed_address": (SIGNED + SHIFTED + scalar_sum(*OFFSET), "%22", ("e64 4,", "e64 7,")),
    "indexed_pointer": (SIGNED + SHIFTED + vector_sum(*OFFSET), "%22", ("31, %20", "30, %20")),
    "unsigned_indexed_address": (
        UNSIGNED + SHIFTED + scalar_sum(*OFFSET), "%22", ("e32 0", "e32 1")),
    "unsigned_indexed_pointer": (
        UNSIGNED + SHIFTED + vector_sum(*OFFSET), "%22",
        ("S_ENDPGM 0,", "S_ENDPGM 0, implicit %21,")),
    "byte_address": (SIGN + scalar_sum("%1", "%11"), "%22", ("31, %1", "31, %2")),
    "byte_pointer": (SIGN + vector_sum("%1", "%11"), "%22", ("%6.sub1", "%6.sub0")),
}
# For the rules that depend on the processor: one on which it fires, and one on which it does not.
ONLY_ON = {
    **dict.fromkeys(["multiply_by_two_bits", "product_of_halves", "product_with_inline",
                     "product_with_constant", "signed_offset"], ("gfx900", "gfx942")),
    **dict.fromkeys(["multiply_add_by_two_bits", "product_add_of_halves", "product_plus",
                     "minus_product", "two_products_plus", "unsigned_offset"],
                    ("gfx906", "gfx90a")),
    **dict.fromkeys(["byte_address", "byte_pointer"], ("gfx942", "gfx906")),
}
# For those whose opcodes some processors lack.
NEEDS = {"copied_addend": "gfx906", "constant_addend": "gfx942", "copied_double_addend": "gfx90a",
         "constant_double_addend": "gfx950"}


def processor(rule, any_other):
    return ONLY_ON[rule][0] if rule in ONLY_ON else NEEDS.get(rule, any_other)


def function(code, result):
    lines = []
    for statement in code.split(";"):
        defined, equals, operation = statement.strip().rpartition(" = ")
        defined = re.sub(r"%(\d)\d(\.sub\d)?", lambda m: f"{m[0]}:{CLASSES[m[1]]}", defined)
        lines.append(defined + equals + operation + ", implicit $exec" * operation.startswith("V_"))
    return HEAD + "".join(f"    {line}\n" for line in [*lines, f"S_ENDPGM 0, implicit {result}"])


def samples():
    draw = random.Random(6)
    return [draw.choice([draw.choice(EDGES), draw.getrandbits(32)]) for _ in range(1024 * INPUTS)]


class Library(Case):
    def rewrite(self, rule, mir, cpu):
        self.write("p.dsl", f'include "peephole"; stage pre_ra {{ {rule}; }}')
        self.gcnpipe("run", "p.dsl", self.write("in.mir", mir), "--target", cpu, "-o", "out.mir",
                     "--stats", "stats.json")
        hits = json.loads((self.dir / "stats.json").read_text())["rules"]
        return (self.dir / "out.mir").read_text(), {row["name"]: row["hits"] for row in hits}[rule]

    def test_every_rule_has_a_case(self):
        library = (ROOT / "dsl" / "pipelines" / "peephole.dsl").read_text()
        self.assertEqual(set(re.findall(r"\brule (\w+) \{", library)), set(RULES))

    def test_each_fires_and_keeps_the_values(self):
        words = samples()
        for number, (rule, (code, result, _)) in enumerate(RULES.items()):
            with self.subTest(rule):
                before = function(code, result)
                cpu = processor(rule, TARGETS[number % len(TARGETS)])
                after, hits = self.rewrite(rule, before, cpu)
                self.assertEqual(hits, 2 if rule == "or_three" else 1)
                expected = results(self, before, cpu, words)
                self.assertGreater(len(set(expected)), 2)
                self.assertTrue(results(self, after, cpu, words) == expected, after)

    def test_each_holds_back(self):
        for rule, (code, result, edit) in RULES.items():
            with self.subTest(rule):
                self.assertIn(edit[0], function(code, result))
                edited = function(code, result).replace(*edit)
                self.assertEqual(self.rewrite(rule, edited, processor(rule, "gfx906"))[1], 0)

    def test_the_speed_of_an_instruction_decides(self):
        for rule, (_, other) in ONLY_ON.items():
            with self.subTest(rule):
                self.assertEqual(self.rewrite(rule, function(*RULES[rule][:2]), other)[1], 0)

    def test_a_longer_pattern_gets_its_inner_instruction_first(self):
        self.write("p.dsl", 'include "peephole"; stage pre_ra { peephole; }')
        source = self.write("in.mir", function(*RULES["minus_product"][:2]))
        result = self.gcnpipe("run", "p.dsl", source, "--target", "gfx906", "-o", "out.mir")
        self.assertIn("rule hits: product_plus 1, minus_product 1\n", result.stderr)
