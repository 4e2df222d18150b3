#!/usr/bin/env python3
"""Measures how the time and memory of `default`, checker included, grow with ten times the input.

It runs from MIR to MIR on one thread, so no LLVM program takes part. Times are CPU times.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from process import ROOT, require

MOST_TIME, MOST_MEMORY = 15, 12  # for ten times the input
LIVE_VALUES = 72  # a few more than the default budget, so that the allocator has to spill
EXEC = "implicit $exec"

HEADER = """---
name: {name}
tracksRegLiveness: true
machineFunctionInfo:
  isEntryFunction: true
  scratchRSrcReg: $sgpr96_sgpr97_sgpr98_sgpr99
  stackPtrOffsetReg: $sgpr32
body: |
  bb.0:
    liveins: $vgpr0_vgpr1
    %0:vreg_64 = COPY $vgpr0_vgpr1
"""


class Function:
    """Writes loads, arithmetic and stores over a fixed number of live values."""

    def __init__(self, name: str, live_values: int) -> None:
        self.lines = [HEADER.format(name=name).rstrip()]
        self.random = random.Random(1)
        self.registers = self.blocks = 0
        self.live = [self.load() for _ in range(live_values)]

    def emit(self, instruction: str) -> None:
        self.lines.append(f"    {instruction}")

    def define(self, reg_class: str, instruction: str) -> str:
        self.registers += 1
        self.emit(f"%{self.registers}:{reg_class} = {instruction}")
        return f"%{self.registers}"

    def begin_block(self) -> None:
        self.blocks += 1
        self.lines.append(f"  bb.{self.blocks}:")

    def access(self, kind: str) -> str:
        return f"{4 * self.random.randrange(1000)}, 0, {EXEC} :: ({kind} (s32), addrspace 1)"

    def load(self) -> str:
        return self.define("vgpr_32", f"GLOBAL_LOAD_DWORD %0, {self.access('load')}")

    def store(self, value: str) -> None:
        self.emit(f"GLOBAL_STORE_DWORD %0, {value}, {self.access('store')}")

    def compute(self, instructions: int, in_place: bool = False) -> None:
        end = len(self.lines) + instructions
        while len(self.lines) < end:
            slot, way = self.random.randrange(len(self.live)), self.random.randrange(16)
            other = self.load() if way < 2 else self.random.choice(self.live)
            addition = f"V_ADD_U32_e32 {self.live[slot]}, {other}, {EXEC}"
            if way == 2:
                self.store(other)
            elif in_place:
                self.emit(f"{self.live[slot]} = {addition}")
            else:
                self.live[slot] = self.define("vgpr_32", addition)

    def branch(self) -> None:
        """Two blocks: a divergent `if`, and its join."""
        value = self.random.choice(self.live)
        condition = self.define("sreg_64", f"V_CMP_EQ_U32_e64 0, {value}, {EXEC}")
        saved = self.define("sreg_64", "COPY $exec, implicit-def $exec")
        taken = self.define("sreg_64", f"S_AND_B64 {saved}, {condition}, implicit-def dead $scc")
        self.emit(f"$exec = S_MOV_B64_term {taken}")
        self.emit(f"S_CBRANCH_EXECZ %bb.{self.blocks + 2}, {EXEC}")
        self.begin_block()
        self.compute(4, in_place=True)
        self.begin_block()
        self.emit(f"$exec = S_OR_B64 $exec, {saved}, implicit-def $scc")

    def loop(self) -> None:
        """Two blocks: a uniform loop, and its exit."""
        counter = self.define("sreg_32", "S_MOV_B32 8")
        self.begin_block()
        self.compute(4, in_place=True)
        self.emit(f"{counter} = S_ADD_I32 {counter}, -1, implicit-def dead $scc")
        self.emit(f"S_CMP_LG_U32 {counter}, 0, implicit-def $scc")
        self.emit(f"S_CBRANCH_SCC1 %bb.{self.blocks}, implicit $scc")
        self.begin_block()

    def finish(self) -> str:
        for value in self.live:
            self.store(value)
        self.emit("S_ENDPGM 0")
        return "\n".join(self.lines) + "\n...\n"


def one_block(instructions: int) -> str:
    function = Function("long", LIVE_VALUES)
    function.compute(instructions)
    return function.finish()


def many_blocks(blocks: int) -> str:
    function = Function("branchy", LIVE_VALUES)
    while function.blocks < blocks:
        function.random.choice([function.branch, function.branch, function.loop])()
        function.compute(2)
    return function.finish()


def many_functions(count: int) -> str:
    function = Function("NAME", 8)
    function.branch()
    function.compute(16)
    text = function.finish()
    return "".join(text.replace("NAME", f"f{i}") for i in range(count))


SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "instructions": (one_block, 200_000),
    "blocks": (many_blocks, 20_000),
    "functions": (many_functions, 5_000),
}


@dataclass
class Cost:
    seconds: float
    megabytes: float
    passes: Counter[str]


def run_default(gcnpipe: Path, folder: Path) -> Cost:
    """Each stage runs by itself, since llc would otherwise run between the two."""
    cost = Cost(0, 0, Counter())
    for stage, source, output in ("pre_ra", "in", "scheduled"), ("regalloc", "scheduled", "out"):
        outcome = require([gcnpipe, "run", "default", folder / f"{source}.mir", "--target=gfx906",
                           "-o", folder / f"{output}.mir", "--from", stage, "--to", stage, "-j1",
                           "--no-fallback", "-q", "--stats", folder / "stats.json"])
        cost.seconds += outcome.cpu
        cost.megabytes = max(cost.megabytes, outcome.peak_bytes / 1e6)
        for entry in json.loads((folder / "stats.json").read_text())["passes"]:
            cost.passes[entry["name"]] += entry["seconds"]
    return cost


def cost_of(shape: str, size: int, gcnpipe: Path, repeats: int) -> Cost:
    """A child writes the input: the peak memory of this process would count for its children."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        require([sys.executable, __file__, "--write", folder / "in.mir", f"--size={size}", shape])
        return min((run_default(gcnpipe, folder) for _ in range(repeats)), key=lambda c: c.seconds)


def growth(small: float, large: float, digits: int) -> str:
    return f"{small:.{digits}f} → {large:.{digits}f} ({large / max(small, 1e-9):.1f}×)"


def report(shape: str, size: int, gcnpipe: Path, repeats: int) -> bool:
    small, large = (cost_of(shape, n, gcnpipe, repeats) for n in (size // 10, size))
    passes = ", ".join(f"{name} {growth(small.passes[name], seconds, 2)}"
                       for name, seconds in large.passes.most_common() if seconds >= 0.02)
    print(f"| {size // 10:,} → {size:,} {shape} | {growth(small.seconds, large.seconds, 2)} "
          f"| {growth(small.megabytes, large.megabytes, 0)} | {passes} |", flush=True)
    return (large.seconds <= MOST_TIME * small.seconds
            and large.megabytes <= MOST_MEMORY * small.megabytes)


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("shapes", nargs="*", metavar="SHAPE", help=f"some of {', '.join(SHAPES)}; all by default")
    add("--gcnpipe", type=Path, default=ROOT / "build" / "bin" / "gcnpipe")
    add("--size", type=int, help="of the larger input")
    add("--repeats", type=int, default=3, help="the fastest run counts")
    add("--write", type=Path, metavar="FILE", help="only write the larger input, for a profiler")
    arguments = parser.parse_args(words)
    if not set(arguments.shapes) <= set(SHAPES):
        parser.error(f"the shapes are {', '.join(SHAPES)}")
    sizes = {shape: arguments.size or SHAPES[shape][1] for shape in arguments.shapes or SHAPES}
    if arguments.write:
        arguments.write.write_text("".join(SHAPES[shape][0](n) for shape, n in sizes.items()))
        return 0
    print("| Input | Seconds | Megabytes | Seconds per pass |\n| --- | --- | --- | --- |")
    within = [report(shape, n, arguments.gcnpipe, arguments.repeats) for shape, n in sizes.items()]
    if not all(within):
        print(f"scale: over {MOST_TIME}× the time or {MOST_MEMORY}× the memory", file=sys.stderr)
    return int(not all(within))


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (RuntimeError, OSError) as error:
        sys.exit(f"scale: {error}")
