"""gcnpipe prove: the shipped rules hold, their mutants do not, and each kind of fault is found."""

import random
import re
import unittest

from harness import BUILD, GCNPIPE, ROOT, Case

HAS_Z3 = not re.search(r"Z3_\w+-NOTFOUND", (BUILD / "CMakeCache.txt").read_text())
MUTANTS_AT_ONCE = 4

# Name: (pattern, guard, replacement).
WRONG = {
    "out_of_range": ("%s = V_LSHLREV_B64_e64 n, %x", "n >= 0 && n < 32",
                     "%s.sub1 = V_ALIGNBIT_B32_e64 %x.sub1, %x.sub0, 32 - n"),
    "shifts_wrap": ("%t = S_LSHL_B32 %x, a; %r = S_LSHL_B32 %t, b", "(a | b) & ~31 == 0",
                    "%r = S_LSHL_B32 %x, a + b"),
    "carry": ("%r, %c = V_ADD_CO_U32_e64 %a, 1, 0", "", "%r, %c = V_SUB_CO_U32_e64 %a, -1, 0"),
    "carry_in": ("%r = V_ADDC_U32_e32 %a, %b", "", "%r = V_ADD_U32_e32 %a, %b"),
    "scc": ("%r, $scc = S_ADD_U32 %a, %a", "", "%r, $scc = S_LSHL_B32 %a, 1"),
    "inactive_bits": ("%f = V_CNDMASK_B32_e64 0, 0, 0, 1, %m; %i = V_CMP_NE_U32_e64 1, %f", "",
                      "%i = S_NOT_B64 %m"),
    "inactive_lane": ("%v = V_MOV_B32_e32 %s; %r = V_READLANE_B32 %v, 3", "", "%r = COPY %s"),
    "no_lane": ("%v = V_MOV_B32_e32 %s; %r = V_READFIRSTLANE_B32 %v", "", "%r = COPY %s"),
    "not_uniform": ("%t = V_NOT_B32_e32 %x; %r = V_MOV_B32_e32 %t", "",
                    "%s:sreg_32_xm0 = V_READFIRSTLANE_B32 %t; %r = V_MOV_B32_e32 %s"),
    "uniform_by_mask": ("%t = V_CNDMASK_B32_e64 0, 1, 0, 2, %m; %r = V_MOV_B32_e32 %t", "",
                        "%s:sreg_32_xm0 = V_READFIRSTLANE_B32 %t; %r = V_MOV_B32_e32 %s"),
    "lane_number": ("%t = V_MBCNT_LO_U32_B32_e64 -1, 0; %r = V_MOV_B32_e32 %t", "",
                    "%s:sreg_32_xm0 = V_READFIRSTLANE_B32 %t; %r = V_MOV_B32_e32 %s"),
    "uniform_but_off": ("%t = V_NOT_B32_e32 %x; %r = V_MOV_B32_e32 %t", "in_class(%x, sreg_32)",
                        "%s:sreg_32_xm0 = V_READLANE_B32 %t, 0; %r = V_MOV_B32_e32 %s"),
    "uniform_in_no_lane": ("%t = V_NOT_B32_e32 %x; %r = V_READFIRSTLANE_B32 %t",
                           "in_class(%x, sreg_32)", "%r = S_NOT_B32 %x"),
    "other_lanes": ("%m = V_CMP_EQ_U32_e64 %a, 0; %r = S_BREV_B64 %m", "",
                    "%t = V_CMP_EQ_U32_e64 %a, 0; %e = S_BREV_B64 $exec; %u = S_AND_B64 %t, %e;"
                    "%r = S_MOV_B64 %u"),
    "written_lane": ("%r = V_WRITELANE_B32 %s, 0, %old", "", "%r = V_MOV_B32_e32 %s"),
    "abs": ("%n = V_XOR_B32_e32 0x80000000, %x; %r = V_ADD_F32_e64 m, %n, 0, %y, 0, 0", "",
            "%r = V_ADD_F32_e64 m ^ 1, %x, 0, %y, 0, 0"),
    "clamp": ("%r = V_ADD_U32_e64 %a, %b, _", "", "%r = V_ADD_U32_e32 %a, %b"),
    "clamp_of_an_intrinsic": ("%r = V_DOT4_U32_U8 8, %a, 8, %b, 8, %c, k, 0, 0", "k != 1",
                              "%r = V_DOT4_U32_U8 8, %a, 8, %b, 8, %c, 0, 0, 0"),
    "high_half": ("%r = V_ADD_U16_e32 %a, %b", "", "%r = V_ADD_I16_e64 0, %a, 0, %b, 0, 0"),
    "sdwa_sign": ("%h = V_ASHRREV_I32_e32 16, %x; %r = V_ADD_U32_e32 %h, %y", "",
                  "%r = V_ADD_U32_sdwa 0, %x, 0, %y, 0, 6, 0, 5, 6"),
    "second_opcode": ("%t = V_OR_B32_e32|V_XOR_B32_e32 %a, %b; %r = V_OR_B32_e32 %t, %c", "",
                      "%r = V_OR3_B32_e64 %a, %b, %c"),
    "second_result": ("%r = V_LSHLREV_B64_e64 32, %x", "",
                      "%r.sub1 = COPY %x.sub0; %r.sub0 = COPY %x.sub1"),
    "rewritten": ("%r = V_NOT_B32_e32 %a", "",
                  "%r = V_XOR_B32_e32 -1, %a; %r = V_XOR_B32_e32 1, %r"),
    "open_question": ("%r = V_AND_B32_e32 k, %x", "one_use(%x) || k == -1", "%r = COPY %x"),
    "negated_question": ("%r = V_AND_B32_e32 k, %x", "!in_class(%x, sgpr_32)", "%r = COPY %x"),
    "vector_source": ("%t = V_MOV_B32_e32 %x; %r = V_NOT_B32_e32 %t", "",
                      "%s = V_READFIRSTLANE_B32 %t; %r = V_NOT_B32_e32 %s"),
    "lazy_guard": ("%r = V_AND_B32_e32 k, %x", "k == 0 || -1 / k == 1", "%r = V_MOV_B32_e32 k & 1"),
    "inline_float": ("%r = V_MUL_LO_U32_e64 %x, k", "k > 64", "%r = V_MOV_B32_e32 0"),
    "name_of_exec": ("%r = S_MOV_B64 exec", "", "%r = S_MOV_B64 $exec"),
    "flag": ("%s = V_ADD_U32_e32 1, %x; %c = V_CMP_GT_U32_e64 %s, 0", "has_flag(%s, nuw)",
             "%c = COPY $exec"),
    "lost_cross": ("%r = V_MUL_LO_U32_e64 %a, %b", "",
                   "%x = V_MAD_U32_U16_e64 4, %a, 0, %b, 0, 0, 0, 0; %h = V_LSHLREV_B32_e32 16, %x;"
                   "%r = V_MAD_U32_U16_e64 0, %a, 0, %b, 0, %h, 0, 0"),
    "times_one": ("%r = V_MUL_F32_e32 1.0, %x", "", "%r = COPY %x"),
    "rounding_mode": ("%r = V_MUL_F32_e32 1.0, %x", "", "%r = V_ADD_F32_e32 0x80000000, %x"),
    "fused": ("%p = V_MUL_F32_e32 %a, %b; %r = V_ADD_F32_e32 %p, %c", "",
              "%r = V_FMA_F32_e64 0, %a, 0, %b, 0, %c, 0, 0"),
}
RIGHT = {
    "unread_carry": ("%r, _ = V_ADD_CO_U32_e64 %a, 1, 0", "", "%r, _ = V_SUB_CO_U32_e64 %a, -1, 0"),
    "unread_scc": ("%r = S_ADD_U32 %a, %a", "", "%r = S_LSHL_B32 %a, 1"),
    "masks": ("%p = V_CMP_LT_U32_e64 %a, %b; %q = V_CMP_EQ_U32_e64 %a, %b; %r = S_OR_B64 %p, %q",
              "", "%r = V_CMP_LE_U32_e64 %a, %b"),
    "whole_mask": ("%p = V_CMP_LT_U32_e64 %a, %b; %r, $scc = S_AND_B64 %p, $exec", "",
                   "%t = V_CMP_GT_U32_e64 %b, %a; %r, $scc = S_OR_B64 %t, 0"),
    "vcc": ("$vcc = V_CMP_EQ_U32_e32 %a, %a; %r = V_CNDMASK_B32_e32 %x, %y", "", "%r = COPY %y"),
    "neg": ("%n = V_XOR_B32_e32 0x80000000, %x; %r = V_ADD_F32_e64 m, %n, 0, %y, c, 0", "m < 2",
            "%r = V_ADD_F32_e64 m ^ 1, %x, 0, %y, c, 0"),
    "sdwa": ("%h = V_LSHRREV_B32_e32 16, %x; %r = V_ADD_U32_e32 %h, %y", "",
             "%r = V_ADD_U32_sdwa 0, %x, 0, %y, 0, 6, 0, 5, 6"),
    "all_ones": ("%r = V_AND_B32_e32 k, %x", "u32(k) == 0xffffffff", "%r = COPY %x"),
    "power": ("%r = V_MUL_LO_U32_e64 %x, k", "popcount(k) == 1",
              "%r = V_LSHLREV_B32_e32 log2(k), %x"),
    "tied": ("%r = V_MAC_F32_e32 %a, %b, %c", "", "%r = V_MAD_F32_e64 0, %a, 0, %b, 0, %c, 0, 0"),
    "partial_write": ("%r = V_ADD_I16_e64 0, %a, 0, %b, 0, 0", "",
                      "%r = V_ADD_I16_e64 0, %b, 0, %a, 0, 0"),
    "conditional_write": ("%t = S_MOV_B64 %x; %r = S_CMOV_B64 %t", "", "%r = S_CMOV_B64 %x"),
    "uniform": ("%t = V_NOT_B32_e32 %x; %r = V_MUL_LO_U32_e64 %t, %t", "in_class(%x, sreg_32)",
                "%s:sreg_32_xm0 = V_READFIRSTLANE_B32 %t; %p:sreg_32 = S_MUL_I32 %s, %s;"
                "%r = V_MOV_B32_e32 %p"),
    "copies": ("%t = COPY %x; %r = COPY %t", "", "%r = COPY %x"),
}
UNDECIDED = {
    "accesses memory": ("%r = DS_READ_B32_gfx9 %a, 0, 0", "", "%r = DS_READ_B32_gfx9 %a, 4, 0"),
    "modifier that it does not have": (
        "%h = V_LSHRREV_B32_e32 16, %x; %r = V_ADD_F16_e64 0, %h, 0, %y, 0, 0", "",
        "%r = V_ADD_F16_e64 4, %x, 0, %y, 0, 0"),
    "beyond the prover": ("%r = V_AND_B32_e32 k, %x", "k * 0.5 > 2", "%r = COPY %x"),
    "converts the value of": ("$scc = COPY %x; %r = COPY $scc", "", "%r = COPY %x"),
    "not decided it in 300000 steps": (
        "%s = V_ADD_U32_e32 %a, %b; %r = V_MUL_LO_U32_e64 %s, %s", "",
        "%t = V_XOR_B32_e32 %a, %b; %u = V_AND_B32_e32 %a, %b; %v = V_LSHL_ADD_U32_e64 %u, 1, %t;"
        "%r = V_MUL_LO_U32_e64 %v, %v"),
}


def rule(name, pattern, guard, replacement):
    where = f"where {guard};" if guard else ""
    return f"rule {name} {{ match {{ {pattern}; }} {where} replace {{ {replacement}; }} }}\n"


def shipped_rules():
    text = re.sub(r"#.*", "", (ROOT / "dsl" / "pipelines" / "peephole.dsl").read_text())
    # So that gfx90a has them all.
    text = re.sub(r" && (busy_cycles\(\w+\) > \d+|has_feature\(\w+\))", "", " ".join(text.split()))
    text = re.sub(r"busy_cycles\(\w+\) <= \d+", "true", text)
    shape = r"rule (\w+) \{ match \{ (.*?); \} (?:where (.*?); )?replace \{ (.*?); \}"
    return re.findall(shape, text)


def swapped_operands(code):
    """Two sources of an instruction change places, with no other register or name between."""
    for source in re.finditer(r"(?=[\w] (%?[a-z][\w.]*|\$exec)(, (?:\d+, )?)(%?[a-z][\w.]*)[,;])"
                              r"|(?=, (%[\w.]+)(, (?:\d+, )?)(%?[a-z][\w.]*)[,;])", code + ";"):
        at = 1 if source[1] else 4
        first, between, second = source.group(at, at + 1, at + 2)
        if first != second:
            yield code[:source.start(at)] + second + between + first + code[source.end(at + 2):]


def shifted_constants(code):
    for number in re.finditer(r"(?<![\w.])(0x[0-9a-f]+|\d+)\b", code):
        for step in 1, -1:
            if int(number[0], 0) + step >= 0:
                yield f"{code[:number.start()]}{int(number[0], 0) + step}{code[number.end():]}"


def mutants(pattern, guard, replacement):
    for kind, change in ("swap", swapped_operands), ("constant", shifted_constants):
        yield from ((kind, changed, guard, replacement) for changed in change(pattern))
        yield from ((kind, pattern, guard, changed) for changed in change(replacement))
    yield from (("bound", pattern, changed, replacement) for changed in shifted_constants(guard))
    for opcode, other in ("_HI_U32", "_HI_I32"), ("V_ADD_U32", "V_SUB_U32"), ("S_MOV", "S_NOT"):
        if opcode in replacement:
            yield "opcode", pattern, guard, replacement.replace(opcode, other)
    parts = guard.split(" && ")
    for dropped in filter(None, parts):
        kind = "one_use" if dropped.startswith("one_use") else "guard"
        yield kind, pattern, " && ".join(p for p in parts if p != dropped), replacement


def shuffled_mutants(name, *parts):
    made = [(f"{name}__{kind}__{number}", changed)
            for number, (kind, *changed) in enumerate(mutants(*parts))]
    return random.Random(name).sample(made, len(made))


@unittest.skipUnless(HAS_Z3, "built without Z3")
class Prove(Case):
    def prove(self, rules, *options, cpu="gfx906", status=None):
        self.write("p.dsl", "".join(rules))
        return self.gcnpipe("prove", "p.dsl", "--target", cpu, *options, status=status)

    def test_the_shipped_rules_hold_on_every_target(self):
        targets = re.findall(r"(?m)^(gfx\S+)", self.gcnpipe("targets").stdout)
        pipelines = (ROOT / "dsl" / "pipelines").glob("*.dsl")
        owners = [path.stem for path in pipelines if re.search(r"\brule \w+ \{", path.read_text())]
        self.assertIn("peephole", owners)
        for name in owners:
            result = self.gcnpipe("prove", name)
            self.assertEqual(re.findall(r"(\S+): [1-9]", result.stdout), targets)
            self.assertEqual(result.stderr, "")

    def refuted_among(self, made):
        while True:  # some do not load, as when a register takes a modifier's place
            result = self.prove((rule(name, *parts) for name, parts in made.items()),
                                "--steps", 4000000, cpu="gfx90a")
            if result.stdout:
                break
            names = list(made)
            for line in set(re.findall(r"p.dsl:(\d+):\d+: error", result.stderr)):
                del made[names[int(line) - 1]]
            self.assertLess(len(made), len(names), result.stderr)
        # A product in another order, or an output modifier on an FMA, may be beyond the solver.
        undecided = re.findall("cannot be proved on gfx90a: (?!.* may get a modifier).*",
                               result.stderr)
        self.assertLess(len(undecided), 3, undecided)
        refuted = re.findall(r"rule '(\w+)' is wrong", result.stderr)
        self.assertFalse([name for name in refuted if "__one_use__" in name])
        return {name.split("__")[0] for name in refuted}

    def test_mutants_of_the_shipped_rules_are_refuted_or_equivalent(self):
        """A few of each rule, and more until one is refuted."""
        left = {name: shuffled_mutants(name, *parts) for name, *parts in shipped_rules()}
        library = (ROOT / "dsl" / "pipelines" / "peephole.dsl").read_text()
        self.assertEqual(set(left), set(re.findall(r"\brule (\w+) \{", library)))
        while left:
            self.assertTrue(all(left.values()), left)
            refuted = self.refuted_among(
                dict(mutant for made in left.values() for mutant in made[:MUTANTS_AT_ONCE]))
            left = {name: left[name][MUTANTS_AT_ONCE:] for name in left if name not in refuted}

    def test_each_kind_of_fault_is_refuted(self):
        result = self.prove((rule(name, *parts) for name, parts in WRONG.items()), status=1)
        self.assertEqual(re.findall(r"rule '(\w+)' is wrong", result.stderr), list(WRONG),
                         result.stderr)
        self.assertEqual(result.stdout, f"gfx906: 0 of {len(WRONG)} rules proved\n")

    def test_right_rules_of_those_kinds_are_proved(self):
        result = self.prove((rule(name, *parts) for name, parts in RIGHT.items()), status=0)
        self.assertEqual(result.stderr, "")

    def test_a_counterexample_has_the_inputs_and_both_results(self):
        shown = self.prove([rule("r", *WRONG["out_of_range"])], status=1).stderr
        high, low = re.search(r"with n = 0, %x = 0x(\w{8})(\w{8})\n", shown).groups()
        self.assertIn(f"the match gives %s.sub1 = 0x{high}\n", shown)
        self.assertIn(f"the replacement gives %s.sub1 = 0x{low}\n", shown)

    def test_what_cannot_be_decided_fails_and_says_why(self):
        for reason, parts in UNDECIDED.items():
            with self.subTest(reason):
                result = self.prove([rule("r", *parts)], "--steps", 300000, status=1)
                self.assertRegex(result.stderr, f"rule 'r' cannot be proved on gfx906: .*{reason}")

    def test_a_field_of_another_kind_is_not_taken_for_clamp(self):
        any_table = "%r = V_BITOP3_B32_e64 %a, %b, %c, _"
        self.write("p.dsl", rule("r", any_table, "", "%r = V_MOV_B32_e32 0"))
        result = self.gcnpipe("prove", "p.dsl", "--target", "gfx950", status=1)
        self.assertIn("does not cover V_BITOP3_B32_e64", result.stderr)

    def test_a_guard_that_nothing_passes_gets_a_warning(self):
        never = rule("r", "%r = V_AND_B32_e32 k, %x", "k == 0xffffffff", "%r = COPY %x")
        self.assertIn("warning: rule 'r' never fires", self.prove([never], status=0).stderr)


class WithoutSolver(Case):
    def test_nothing_but_prove_loads_it(self):
        self.assertNotIn("z3", self.call("ldd", GCNPIPE).stdout)
        self.write("lib/libz3.so.4", "not a library")
        broken = {"env": {"LD_LIBRARY_PATH": str(self.dir / "lib")}}
        self.assertIn("Z3", self.gcnpipe("prove", "default", status=1, **broken).stderr)
        self.assertRegex(self.gcnpipe("doctor", status=None, **broken).stdout, "solver +missing")
