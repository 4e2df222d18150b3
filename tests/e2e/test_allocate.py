"""allocate on real kernels and on LLVM's reference test, with the checker and llc's verifier."""

import re

from harness import KERNELS, ROOT, SHARED, TARGETS, corpus, mir_bodies, needs_shared
from samples import DriverCase, holding, module

PIPELINE = ROOT / "tests" / "suites" / "inputs" / "regalloc.dsl"
VERIFY = "--llc-arg=-verify-machineinstrs"

# gfx906 with a larger register file and more waves.
FURTHER_TARGET = """include "gfx906.target";
processor roomy like gfx906;
vector_file 1024;
vector_granule 16;
max_waves 16;
"""


class Allocate(DriverCase):
    def test_a_kernel_becomes_a_code_object(self):
        for cpu, name in zip(TARGETS, ("mixer.cl", "march.cl", "gemm.cl")):
            self.gcnpipe("run", PIPELINE, KERNELS / name, "--target", cpu, "-o", "k.hsaco", VERIFY)
            self.assertTrue(self.kernels("k.hsaco"))

    def test_values_live_across_a_call(self):
        callee = holding("callee", 50, scalars=70, kind="")
        self.write("k.ll", module(callee, holding("k", 60, scalars=60, call="callee"), group=1024))
        self.gcnpipe("run", PIPELINE, "k.ll", "-o", "k.s", VERIFY)
        kernel = self.kernels("k.s")["k"]
        self.assertLessEqual(kernel["vgpr_count"], 64)
        self.assertGreater(kernel["vgpr_spill_count"], 0)

    def test_a_target_that_is_only_a_file(self):
        self.write("roomy.target", FURTHER_TARGET)
        self.write("p.dsl", 'include "default"; expect vgprs == 80 && occupancy == 12;')
        source = ROOT / "tests" / "suites" / "inputs" / "eighty.mir"
        self.gcnpipe("run", "p.dsl", source, "--target=roomy.target", "--no-fallback", "-ok.mir")
        self.assertNotRegex(self.read("k.mir").decode().split("body:")[1], r"%\d")

    @needs_shared
    def test_a_lane_register_holds_nothing_else(self):
        source = SHARED / "seed-tests" / "wwm-liveness-extension.mir"
        mir = self.gcnpipe("run", PIPELINE, source, "--target=gfx906", "-o-").stdout
        bodies = mir_bodies(mir)
        self.assertEqual(len(bodies), 4)
        for body in bodies:
            (lanes,) = set(re.findall(r"(\$vgpr\d+) = SI_SPILL_S32_TO_VGPR", body))
            number = lanes.removeprefix("$")
            for line in re.findall(rf"^.*[$_]{number}(?!\d).*", body, re.M):
                self.assertRegex(line, "_S32_(TO|FROM)_VGPR|IMPLICIT_DEF|KILL|liveins:")

    @needs_shared
    def test_corpus(self):
        for cpu, path in corpus(offset=4):
            for pipeline in PIPELINE, "default":
                with self.subTest(cpu=cpu, module=path.stem, pipeline=pipeline):
                    self.gcnpipe("run", pipeline, path, "--no-fallback", "-o", "k.hsaco", VERIFY)
