"""lower_sgpr_spills inside llc's allocation, with LLVM 19 and 22."""

import re
import shutil
import unittest

from harness import SHARED, Case, corpus, llc, needs_shared

PIPELINE = """load "lower_sgpr_spills";
let extend = true;
stage sgpr_spills { lower_sgpr_spills(extend_liveness: extend); }
"""

# %0 looks dead in bb.1 until it is written again, but the lanes that skip bb.1 still hold it.
DIVERGENT = """---
name: divergent
tracksRegLiveness: true
stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4, stack-id: sgpr-spill }
machineFunctionInfo:
  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'
  stackPtrOffsetReg: '$sgpr32'
  frameOffsetReg: '$sgpr33'
body: |
  bb.0:
    liveins: $sgpr4, $vcc, $vgpr2_vgpr3
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    $sgpr6_sgpr7 = S_AND_SAVEEXEC_B64 $vcc, implicit-def $exec, implicit-def $scc, implicit $exec
    S_CBRANCH_EXECZ %bb.2, implicit $exec
  bb.1:
    liveins: $sgpr4, $sgpr6_sgpr7, $vgpr2_vgpr3
    SI_SPILL_S32_SAVE killed $sgpr4, %stack.0, implicit $exec, implicit $sgpr32
    S_NOP 0, implicit-def $sgpr4
    $sgpr4 = SI_SPILL_S32_RESTORE %stack.0, implicit $exec, implicit $sgpr32
    %0:vgpr_32 = V_MOV_B32_e32 $sgpr4, implicit $exec
  bb.2:
    liveins: $sgpr6_sgpr7, $vgpr2_vgpr3
    $exec = S_OR_B64 $exec, $sgpr6_sgpr7, implicit-def $scc
    GLOBAL_STORE_DWORD $vgpr2_vgpr3, %0, 0, 0, implicit $exec
    SI_RETURN
...
"""

CALLABLE = """declare void @other()
define void @f() {
  call void asm sideeffect "", "~{s20},~{s36},~{s44},~{s50},~{s70}"()
  call void @other()
  call void asm sideeffect "", ""()
  ret void
}
"""

needs_llvm_19 = unittest.skipUnless(shutil.which("llc-19"), "llc-19 is not installed")


class LowerSgprSpills(Case):
    def compile(self, source, output, *options):
        self.gcnpipe("run", self.write("p.dsl", PIPELINE), source, "-o", output, "-q", *options)
        return (self.dir / output).read_text()

    def allocate_with_llvm_19(self, source, *options):
        self.compile(source, "lowered.mir", "--target=gfx906", "--llvm=19", *options)
        cut = ["-start-after=si-lower-sgpr-spills", "-stop-after=virtregrewriter,1"]
        self.call(*llc("gfx906", 19), *cut, "-verify-machineinstrs", "lowered.mir", "-o", "out.mir")

    def check_only_the_extension_is_proved(self, source):
        self.allocate_with_llvm_19(source, "-Dextend=false")
        result = self.gcnpipe("check", source, "out.mir", "--target=gfx906", status=1)
        self.assertIn("holds spilled SGPRs", result.stderr)
        self.allocate_with_llvm_19(source)
        self.gcnpipe("check", source, "out.mir", "--target=gfx906")

    @needs_llvm_19
    def test_the_checker_objects_without_the_extension(self):
        self.check_only_the_extension_is_proved(self.write("in.mir", DIVERGENT))

    @needs_shared
    @needs_llvm_19
    def test_llvms_own_checks(self):
        source = SHARED / "seed-tests" / "wwm-liveness-extension.mir"
        self.check_only_the_extension_is_proved(source)
        self.call("FileCheck-22", "-check-prefix=GCN", source, "-input-file=out.mir")

    def test_a_callable_function_saves_what_llc_would(self):
        source = self.write("f.ll", CALLABLE)
        for version in (v for v in (19, 22) if shutil.which(f"llc-{v}")):
            theirs = self.call(*llc("gfx906", version), source, "-o", "-").stdout
            ours = self.compile(source, "f.s", "--target=gfx906", f"--llvm={version}")
            for access in (r"v_writelane_b32 v\d+, s(\d\d)\b", r"v_readlane_b32 s(\d\d),"):
                saved = [{n for n in re.findall(access, s) if int(n) >= 30} for s in (ours, theirs)]
                self.assertEqual(*saved)
                self.assertLessEqual({"30", "31", "36"}, saved[0])
            all_lanes_on = re.search(r"saveexec_b64 .*, -1((?s:.*?))s_mov_b64 exec", ours)[1]
            for register in set(re.findall(r"v_writelane_b32 (v\d+)", ours)):
                self.assertIn(f"buffer_store_dword {register},", all_lanes_on)

    @needs_shared
    def test_corpus(self):
        for cpu, path in corpus(count=2):
            with self.subTest(cpu=cpu, module=path.stem):
                self.compile(path, "out.s", "--llc-arg=-verify-machineinstrs")
