"""The rule engine holds a rule back wherever firing would be unsafe, and says why."""

from harness import Case

HEAD = """\
name: f
body: |
  bb.0:
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_32 = COPY $sgpr4
    %2:sreg_32 = COPY $sgpr5
"""
FUSE = """match { %t = V_XOR_B32_e32 %a, %b; %s = V_ADD_U32_e32 %c, %t; }
          replace { %s = V_XAD_U32_e64 %a, %b, %c; }"""
NEGATE = "match { %x = S_MUL_I32 %y, -1; } replace { %x = S_SUB_I32 0, %y; }"
DOUBLE = "match { %x = V_LSHLREV_B32_e32 1, %y; } replace { %x = V_ADD_CO_U32_e32 %y, %y; }"


def xor(source="%0"):
    return f"%3:vgpr_32 = V_XOR_B32_e32 {source}, %0, implicit $exec"


def add(source="%0"):
    return f"%9:vgpr_32 = V_ADD_U32_e32 {source}, %3, implicit $exec"


class Engine(Case):
    def apply(self, rule, lines, stage="pre_ra", head=HEAD, end="S_ENDPGM 0, implicit %9", **more):
        self.write("in.mir", head + "".join(f"    {line}\n" for line in [*lines, end]))
        self.write("p.dsl", f'rule r {{ {rule} }} stage {stage} {{ r(why: "*"); }}')
        return self.gcnpipe("run", "p.dsl", "in.mir", "--target=gfx906", "-o", "-", **more)

    def test_it_holds_back_and_says_why(self):
        multiply = "%9:sreg_32 = S_MUL_I32 %1, -1"
        shift = "%9:vgpr_32 = V_LSHLREV_B32_e32 1, %0, implicit $exec"
        for rule, safe, unsafe, reason in [
            (FUSE, [xor(), add()], [xor(), "$exec = S_MOV_B64 1", add()], "exec"),
            (FUSE, [xor(), add()], [xor(), "%0:vgpr_32 = COPY %1", add()], "redefined"),
            (FUSE, [xor("%1"), add("%1")], [xor("%1"), add("%2")], "constant bus"),
            (FUSE, [xor("64"), add()], [xor("65"), add()], "literal"),
            (NEGATE, [multiply],
             ["S_CMP_EQ_U32 %1, 0, implicit-def $scc", multiply, "S_NOP 0, implicit $scc"], "scc"),
            (DOUBLE, [shift], ["$vcc = S_MOV_B64 0", shift, "S_NOP 0, implicit $vcc"], "vcc"),
        ]:
            with self.subTest(reason):
                self.assertIn("rule hits: r 1", self.apply(rule, safe).stderr)
                held = self.apply(rule, unsafe).stderr
                self.assertIn("rule hits: r 0", held)
                self.assertRegex(held, f"does not fire at '.*': .*{reason}")

    def test_an_instruction_with_another_reader_stays(self):
        self.assertNotIn("V_XOR", self.apply(FUSE, [xor(), add()]).stdout)
        kept = self.apply(FUSE, [xor(), add(), "S_NOP 0, implicit %3"]).stdout
        self.assertRegex(kept, "V_XOR.*\n.*V_XAD")

    def test_no_match_spans_a_wait_in_final_code(self):
        code = ["$vgpr1 = V_XOR_B32_e32 $vgpr0, $vgpr2, implicit $exec",
                "$vgpr1 = V_ADD_U32_e32 $vgpr3, $vgpr1, implicit $exec"]
        for lines, hits in (code, 1), ([code[0], "S_WAITCNT 0", code[1]], 0):
            result = self.apply(FUSE, lines, "pre_emit", "name: f\nbody: |\n  bb.0:\n",
                                "S_ENDPGM 0, implicit $vgpr1")
            self.assertIn(f"rule hits: r {hits}", result.stderr)

    def test_a_variable_does_not_stand_for_scc(self):
        copies = "match { %t = COPY %x; %r = COPY %t; } replace { %r = COPY %x; }"
        held = self.apply(copies, ["$scc = COPY %1", "%9:sreg_32 = COPY $scc"]).stderr
        self.assertIn("%t cannot stand for $scc", held)

    def test_an_immediate_keeps_its_high_half(self):
        fold = """match { %t = V_MOV_B32_e32 %k; %r = V_ADD_I16_e64 4, %t, 0, %y, 0, 0; }
                  replace { %r = V_ADD_I16_e64 4, %k, 0, %y, 0, 0; }"""
        add_high = "%9:vgpr_32 = V_ADD_I16_e64 4, %3, 0, %0, 0, 0, implicit $exec"
        for number, hits in (-1, 1), (65535, 0):
            move = f"%3:vgpr_32 = V_MOV_B32_e32 {number}, implicit $exec"
            self.assertIn(f"rule hits: r {hits}", self.apply(fold, [move, add_high]).stderr)

    def test_sdwa_takes_no_immediate(self):
        widen = """match { %r = V_ADD_U32_e32 %x, %y; }
                   replace { %r = V_ADD_U32_sdwa 0, %x, 0, %y, 0, 6, 0, 6, 6; }"""
        for source, hits in ("%1", 1), ("5", 0):
            line = f"%9:vgpr_32 = V_ADD_U32_e32 {source}, %0, implicit $exec"
            self.assertIn(f"rule hits: r {hits}", self.apply(widen, [line]).stderr)

    def test_an_undefined_piece_is_not_read_alone(self):
        narrow = """match { %s = V_LSHRREV_B64_e64 8, %x; }
                    replace { %s.sub0 = V_ALIGNBIT_B32_e64 %x.sub1, %x.sub0, 8; }"""
        low, high = "undef %3.sub0:vreg_64 = COPY %0", "%3.sub1:vreg_64 = COPY %0"
        shift = ["%4:vreg_64 = V_LSHRREV_B64_e64 8, %3, implicit $exec",
                 "%9:vgpr_32 = COPY %4.sub0"]
        for code, hits in ([low], 0), ([low + "\n  bb.1:"], 0), ([low, high + "\n  bb.1:"], 1):
            self.assertIn(f"rule hits: r {hits}", self.apply(narrow, code + shift).stderr)
        head = ("name: f\ntracksRegLiveness: true\nmachineFunctionInfo:\n  isEntryFunction: true\n"
                "body: |\n  bb.0:\n    liveins: {}\n")
        shift = ["$vgpr2_vgpr3 = V_LSHRREV_B64_e64 8, $vgpr0_vgpr1, implicit $exec"]
        for live, hits in ("$vgpr0", 0), ("$vgpr0, $vgpr1", 1):
            result = self.apply(narrow, shift, "pre_emit", head.format(live),
                                "S_ENDPGM 0, implicit $vgpr2")
            self.assertIn(f"rule hits: r {hits}", result.stderr)

    def test_a_later_partial_write_gets_undef_once_it_is_the_first(self):
        code = ["undef %3.sub0:vreg_64 = V_XOR_B32_e32 %1, %0, implicit $exec",
                "%4:vgpr_32 = V_ADD_U32_e32 %0, %3.sub0, implicit $exec\n  bb.1:",
                "%3.sub1:vreg_64 = COPY %4", "%9:vgpr_32 = COPY %3.sub1"]
        result = self.apply(FUSE, code).stdout
        self.assertNotIn("V_XOR", result)
        self.assertIn("undef %3.sub1", result)

    def test_an_integer_source_takes_no_inline_half(self):
        widen = "match { %r = V_ADD_U16_e32 k, %y; } replace { %r = V_ADD_U16_e64 k, %y, 0; }"
        for number, hits in (-1, 1), (65535, 0), (0x3C00, 0):
            line = f"%9:vgpr_32 = V_ADD_U16_e32 {number}, %0, implicit $exec"
            self.assertIn(f"rule hits: r {hits}", self.apply(widen, [line]).stderr)

    def test_a_masked_block_of_final_code_ends_no_value(self):
        """No edge leads around bb.1, yet the lanes that are off there keep the XOR."""
        head = "name: f\nbody: |\n  bb.0:\n"
        code = ["$vgpr1 = V_XOR_B32_e32 $vgpr0, $vgpr2, implicit $exec",
                "$vgpr4 = V_ADD_U32_e32 $vgpr3, $vgpr1, implicit $exec",
                "$exec = S_MOV_B64 1\n  bb.1:",
                "$vgpr1 = V_MOV_B32_e32 0, implicit $exec\n  bb.2:",
                "$exec = S_MOV_B64 -1"]
        end = "S_ENDPGM 0, implicit $vgpr1, implicit $vgpr4"
        self.assertRegex(self.apply(FUSE, code, "pre_emit", head, end).stdout, "V_XOR.*\n.*V_XAD")

    def test_only_a_users_own_rule_gets_the_note(self):
        self.assertIn("not proved in this run: r;", self.apply(FUSE, [xor(), add()]).stderr)
        self.write("p.dsl", 'include "peephole"; stage pre_ra { peephole; }')
        shipped = self.gcnpipe("run", "p.dsl", "in.mir", "--target=gfx906", "-o", "-")
        self.assertEqual(shipped.stderr, "note: rule hits: xor_add 1\n")

    def test_endless_rewriting_is_an_error(self):
        rule = "match { %x = V_MOV_B32_e32 n; } replace { %x = V_MOV_B32_e32 n + 1; }"
        result = self.apply(rule, ["%9:vgpr_32 = V_MOV_B32_e32 0, implicit $exec"], status=1)
        self.assertIn("rule 'r' keeps firing", result.stderr)
