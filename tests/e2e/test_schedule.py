"""schedule on real kernels and on LLVM's reference tests, with the checker and llc's verifier."""

import json
import re
from pathlib import Path

from harness import KERNELS, SHARED, TARGETS, Case, corpus, llc, needs_shared

PIPELINE = 'load "schedule"; stage pre_ra { schedule; }'
VERIFY = ("--llc-arg", "-verify-machineinstrs")
# llc-22's verifier objects to the work of one of llc's own passes: see docs/llvm.md.
LLVM_MFMA_BUG = r"(?s)# After AMDGPU Rewrite AGPR-Copy-MFMA.*Multiple connected components"


class Schedule(Case):
    def schedule(self, source: Path, cpu: str, output: str, *options: str) -> Path:
        pipeline = self.write("p.dsl", PIPELINE)
        self.gcnpipe("run", pipeline, source, "--target", cpu, "-o", output, "-q", *options)
        return self.dir / output

    def verify_around_the_mfma_rewrite(self, source: Path, cpu: str) -> None:
        scheduled = self.schedule(source, cpu, "scheduled.mir")
        resume = [*llc(cpu), "-enable-misched=0", "-start-before=machine-scheduler", scheduled]
        verify = ["-verify-machineinstrs", "-o", "verified"]
        self.call(*resume, "-stop-before=amdgpu-rewrite-agpr-copy-mfma", *verify)
        self.call(*resume, "-stop-after=virtregrewriter,2", "-o", "allocated.mir")
        self.call(*llc(cpu), "-start-after=virtregrewriter,2", "allocated.mir", *verify)
        self.schedule(source, cpu, "out.hsaco")

    def vgprs(self, mir: Path, cpu: str) -> int:
        report = json.loads(self.gcnpipe("report", mir, "--target", cpu, "--json").stdout)
        return report["functions"][0]["vgprs"]

    def test_a_kernel_becomes_a_code_object(self) -> None:
        for cpu, name in zip(TARGETS, ("stencil.cl", "reduce.cl", "nbody.cl")):
            code = self.schedule(KERNELS / name, cpu, "out.hsaco", *VERIFY).read_bytes()
            self.assertEqual(code[:4], b"\x7fELF")

    @needs_shared
    def test_corpus(self) -> None:
        for cpu, path in corpus(offset=2):
            with self.subTest(cpu=cpu, module=path.stem):
                try:
                    self.schedule(path, cpu, "out.hsaco", *VERIFY)
                except AssertionError as failure:
                    if not re.search(LLVM_MFMA_BUG, str(failure)):
                        raise
                    self.verify_around_the_mfma_rewrite(path, cpu)

    def test_early_loads_leave_room_for_tuples(self) -> None:
        """With the limit filled, it takes some 30 moves."""
        self.gcnpipe("run", "default", KERNELS / "stencil.cl", "--target=gfx90a", "--no-fallback",
                     "-ok.s")
        moves = re.findall(r"v_mov_b32_e32 v\d+, v|v_pk_mov|v_swap", (self.dir / "k.s").read_text())
        self.assertLess(len(moves), 20)

    @needs_shared
    def test_debug_values_stay_in_place(self) -> None:
        source = SHARED / "seed-tests" / "debug-value-scheduler.mir"
        result = self.schedule(source, "gfx900", "out.mir")
        self.call(*llc("gfx900"), "-run-pass=none", "-verify-machineinstrs", result, "-o", "-")

        def debug_values(path: Path) -> list[int]:
            blocks = re.split(r"(?m)^ +bb\.\d+", path.read_text())[1:]
            return [len(re.findall(r"(?m)^ +DBG_VALUE", block)) for block in blocks]

        self.assertEqual(sum(debug_values(result)), 3)
        self.assertEqual(debug_values(result), debug_values(source))

    @needs_shared
    def test_less_excess_over_the_budget_wins(self) -> None:
        source = SHARED / "seed-tests" / "spill-regpressure-less.mir"
        self.assertEqual(self.vgprs(source, "gfx90a"), 72)
        self.assertLessEqual(self.vgprs(self.schedule(source, "gfx90a", "out.mir"), "gfx90a"), 67)
