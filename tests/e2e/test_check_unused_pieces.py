"""gcnpipe check, where llc lets a piece that nothing needs hold any value."""

from harness import Case, llc

HEAD = """name: k
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $vgpr1, $vgpr2, $vgpr3, $sgpr0
"""

MULTIPLY_ADD = HEAD + """\
    $vgpr4 = COPY $vgpr2
    $vgpr5 = COPY HIGH
    $vgpr6_vgpr7, dead $vcc = V_MAD_U64_U32_e64 $vgpr0, $vgpr1, $vgpr4_vgpr5, 0, implicit $exec
    S_ENDPGM 0, implicit NEEDED
"""

PACKED_ADD = HEAD + """\
    $vgpr4 = COPY $vgpr2
    $vgpr5 = COPY HIGH
    $vgpr6_vgpr7 = nofpexcept V_PK_ADD_F32 8, $vgpr0_vgpr1, NEEDED, $vgpr4_vgpr5, 0, 0, 0, 0, 0, \
implicit $mode, implicit $exec
    S_ENDPGM 0, implicit $vgpr6_vgpr7
"""

STORE_IN_A_LOOP = HEAD + """\
    FIRST
  bb.1:
    successors: %bb.1, %bb.2
    liveins: $vgpr0, $vgpr1, $vgpr2, $vgpr3, $sgpr0
    GLOBAL_STORE_DWORDX2 $vgpr0_vgpr1, %0, 0, 0, implicit $exec
    %0.sub0:vreg_64_align2 = COPY $vgpr0
    %0.sub1:vreg_64_align2 = COPY HIGH
    S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc
    S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.2:
    S_ENDPGM 0
"""

PADDED_STORE = """
kernel void k(global int *p, global int *q, int n) {
  int t = __builtin_amdgcn_workitem_id_x(), a = p[t], b = p[t + 64];
#pragma nounroll
  for (int i = t; i < n; i++) {
    {
      int4 u;
      u.s0 = a;
      u.s0 = b;
      ((global int4 *)q)[n] = u;
    }
    p[t] = n;
    a += p[t];
    b = b * b + t;
    ((global long *)p)[i] = a;
    a += p[a];
  }
  p[t] = a + b;
}
"""


class UnusedPieces(Case):
    def change_high_piece(self, code, status):
        self.write("a.mir", code.replace("HIGH", "$vgpr3"))
        self.write("b.mir", code.replace("HIGH", "$vgpr1"))
        result = self.gcnpipe("check", "a.mir", "b.mir", "--target=gfx90a", status=status)
        if status:
            self.assertIn("reads a wrong value", result.stderr)
        return result.stderr

    def test_a_low_result_does_not_need_high_inputs(self):
        for needed, status in [("$vgpr6", 0), ("$vgpr7", 1), ("$vgpr6_vgpr7", 1),
                               ("$vgpr7, implicit $vgpr6", 1)]:
            with self.subTest(needed=needed):
                self.change_high_piece(MULTIPLY_ADD.replace("NEEDED", needed), status)

    def test_a_packed_operation_reads_the_halves_that_it_selects(self):
        for modifier, status in ("0", 0), ("4", 1), ("8", 1), ("12", 1):
            with self.subTest(modifier=modifier):
                self.change_high_piece(PACKED_ADD.replace("NEEDED", modifier), status)

    def test_a_packed_operation_may_select_the_same_values_elsewhere(self):
        self.write("a.mir", PACKED_ADD.replace("HIGH", "$vgpr2").replace("NEEDED", "9")
                   .replace("$vgpr4 = COPY $vgpr2", "$vgpr4 = COPY $vgpr3"))
        for modifier in 1, 4, 5, 9, 13:  # 5 exchanges the halves back, and keeps the negation
            with self.subTest(modifier=modifier):
                self.write("b.mir",
                           PACKED_ADD.replace("HIGH", "$vgpr3").replace("NEEDED", str(modifier)))
                self.gcnpipe("check", "a.mir", "b.mir", "--target=gfx90a",
                             status=int(modifier != 5))

    def test_a_packed_move_is_two_moves(self):
        end = "    S_ENDPGM 0, implicit $vgpr4_vgpr5\n"
        self.write("a.mir", HEAD + "    $vgpr4 = COPY $vgpr3\n"
                                   "    $vgpr5 = V_MOV_B32_e32 7, implicit $exec\n" + end)
        for sources, status in [("12, $vgpr2_vgpr3, 8, 7", 0), ("8, $vgpr2_vgpr3, 8, 7", 1),
                                ("12, $vgpr2_vgpr3, 8, 6", 1), ("12, $vgpr2_vgpr3, 12, 7", 1),
                                ("13, $vgpr2_vgpr3, 8, 7", 1), ("8, 7, 12, $vgpr2_vgpr3", 1)]:
            with self.subTest(sources):
                move = f"$vgpr4_vgpr5 = V_PK_MOV_B32 {sources}, 0, 0, 0, 0, 0, implicit $exec"
                self.write("b.mir", f"{HEAD}    {move}\n{end}")
                self.gcnpipe("check", "a.mir", "b.mir", "--target=gfx90a", status=status)

    def test_padding_is_undefined_on_the_first_trip_beside_a_piece_that_is_not(self):
        padded = STORE_IN_A_LOOP.replace("FIRST", "undef %0.sub0:vreg_64_align2 = COPY $vgpr2")
        self.assertRegex(self.change_high_piece(padded, 0), "warning: .* taken for padding")
        for first in "COPY $vgpr2_vgpr3", "IMPLICIT_DEF":
            self.change_high_piece(
                STORE_IN_A_LOOP.replace("FIRST", "%0:vreg_64_align2 = " + first), 1)

    def test_a_copy_may_begin_the_life_of_undefined_pieces(self):
        code = HEAD + "    $vgpr6 = COPY $vgpr0MARK\n    S_ENDPGM 0, implicit $vgpr6\n"
        self.write("a.mir", code.replace("MARK", ""))
        self.write("b.mir", code.replace("MARK", ", implicit-def $vgpr0_vgpr1"))
        self.gcnpipe("check", "a.mir", "b.mir", "--target=gfx90a")

    def test_a_register_of_spilled_sgprs_may_later_hold_a_value_whose_lane_is_read(self):
        code = HEAD + """\
    $vgpr4 = SI_SPILL_S32_TO_VGPR $sgpr0, 63, undef $vgpr4
    $sgpr1 = SI_RESTORE_S32_FROM_VGPR $vgpr4, 63
    $sgpr4_sgpr5 = ENTER_STRICT_WWM -1, implicit-def $exec, implicit-def $scc, implicit $exec
    WRITTEN = V_MOV_B32_e32 7, implicit $exec
    $sgpr2 = V_READLANE_B32 SOURCE, 63
    $exec = EXIT_STRICT_WWM $sgpr4_sgpr5
    S_ENDPGM 0, implicit $sgpr1, implicit $sgpr2
"""
        code = code.replace("body:", "machineFunctionInfo:\n  wwmReservedRegs: ['$vgpr4']\nbody:")
        self.write("a.mir", code.replace("WRITTEN", "$vgpr5").replace("SOURCE", "$vgpr5"))
        for written, status in ("$vgpr4", 0), ("$vgpr5", 1):
            self.write("b.mir", code.replace("WRITTEN", written).replace("SOURCE", "$vgpr4"))
            self.gcnpipe("check", "a.mir", "b.mir", "--target=gfx90a", status=status)

    def test_llc_reuses_padding(self):
        self.write("k.cl", PADDED_STORE)
        self.call("clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib", "-O3",
                  "-emit-llvm", "-c", "k.cl", "-o", "k.bc")
        for stop, name in ("amdgpu-pre-ra-long-branch-reg", "a"), ("virtregrewriter,2", "b"):
            self.call(*llc("gfx906"), f"-stop-after={stop}", "k.bc", "-o", name + ".mir")
        self.assertIn("taken for padding", self.gcnpipe("check", "a.mir", "b.mir").stderr)
