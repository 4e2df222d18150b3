"""Register pressure against llc's `amdgpu-print-rp`; docs/analyses.md lists the differences."""

import json
import re
from pathlib import Path

from harness import BUILD, KERNELS, Case, corpus, llc, needs_shared

PRINTER = BUILD / "tests" / "analyses" / "print_pressure"
PHYSICAL = re.compile(r"\$[sv]gpr")


class Pressure(Case):
    def compare(self, cpu: str, mir: Path) -> int:
        """Returns the number of points at which the two had to be equal."""
        lines = self.call(PRINTER, cpu, mir).stdout.splitlines()
        ours = {function["name"]: function["blocks"] for function in map(json.loads, lines)}
        printed = self.call(*llc(cpu), "-run-pass=amdgpu-print-rp", mir, "-filetype=null").stderr
        compared = 0
        for function in re.split(r"(?m)^name: ", printed)[1:]:
            blocks = re.split(r"\n  bb\.\d+", function)[1:]
            for text, mine in zip(blocks, ours[function.split()[0]], strict=True):
                compared += self.compare_block(text.split("Live-out")[0], mine)
        return compared

    def compare_block(self, text: str, ours: list[list[int]]) -> int:
        theirs = [[int(s), int(v)] for s, v in re.findall(r"(?m)^    (\d+) +(\d+)", text)]
        self.assertEqual(len(ours), len(theirs), text)
        if "av_" in text:  # llc's figure during an instruction adds up maxima of different times
            ours, theirs = ours[::2], theirs[::2]
        if PHYSICAL.search(text):  # llc counts no physical register
            self.assertTrue(all(a >= b for pair in zip(ours, theirs) for a, b in zip(*pair)), text)
            return 0
        self.assertEqual(ours, theirs, text)
        return len(ours)

    def test_example_kernels(self) -> None:
        pipeline = self.write("none.dsl", "stage pre_ra { }")
        for cpu, name in ("gfx900", "march.cl"), ("gfx90a", "gemm.cl"):
            self.gcnpipe("run", pipeline, KERNELS / name, "--target", cpu, "-o", "in.mir", "-q")
            self.assertGreater(self.compare(cpu, self.dir / "in.mir"), 100)

    @needs_shared
    def test_corpus(self) -> None:
        for cpu, path in corpus(offset=1):
            with self.subTest(cpu=cpu, module=path.stem):
                self.call(*llc(cpu), "-stop-before=machine-scheduler", path, "-o", "in.mir")
                self.compare(cpu, self.dir / "in.mir")
