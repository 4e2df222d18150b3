"""The compilers that are compared, and one run of each on one module."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from corpus import Module
from judge import Kernel, judge
from process import Command, measure, require

LLC_STRATEGIES = [
    "-amdgpu-sched-strategy=max-ilp",
    "-amdgpu-sched-strategy=max-memory-clause",
    "-amdgpu-sched-strategy=iterative-ilp",
    "-amdgpu-sched-strategy=iterative-minreg",
    "-amdgpu-sched-strategy=iterative-maxocc",
    "-amdgpu-use-amdgpu-trackers",
]
LLC_PASSES = r"  (Machine Instruction Scheduler|Greedy Register Allocator)( #\d+)?$"
PIPELINES: dict[str, list[str]] = {
    "cuts": [str(Path(__file__).with_name("cuts.dsl")), "--no-fallback"],
    "default-alone": ["default", "--no-fallback", "-j", "1"],
    "default": ["default"],
    "max-alone": ["max", "--no-fallback"],
    "max": ["max"],
}
# llc prints image instructions for these too, in a retargeted module, but nothing assembles them.
WITHOUT_IMAGES = {"gfx942", "gfx950", "gfx9-4-generic"}
WITHOUT_CARD = {"gfx950"}  # these are only verified
ALL = ["llc", "llc-best", *PIPELINES]


@dataclass
class Result:
    kernels: dict[str, Kernel] = field(default_factory=dict)
    wall: float = 0
    cpu: float = 0
    peak_bytes: int = 0
    passes: dict[str, float] = field(default_factory=dict)
    complaint: str = ""  # what a failed or warning run printed


@dataclass
class Setup:
    gcnpipe: Path
    scorer: Path | None
    work: Path
    extra: list[str]  # further arguments of `gcnpipe run`
    simulates: bool = False
    times_passes: bool = False
    # By the assembly's hash, since contenders often make the same.
    verdicts: dict[bytes, str] = field(default_factory=dict)

    def output(self, contender: str, module: Module, suffix: str) -> Path:
        path = self.work / re.sub(r"\W+", "-", contender).strip("-") / (module.name + suffix)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def compile_with(setup: Setup, command: Command, assembly: Path) -> Result:
    outcome = measure([*command, "-o", assembly])
    if outcome.status:
        return Result(complaint=outcome.output or f"exit status {outcome.status}")
    kernels = judge(setup.scorer, assembly)
    return Result(kernels, outcome.wall, outcome.cpu, outcome.peak_bytes, {}, outcome.output)


def llc_pass_times(module: Module) -> dict[str, float]:
    """From a run of its own, since timing the passes slows llc down."""
    seconds: dict[str, float] = {}
    for line in require(module.llc("-time-passes", "-filetype=null")).output.splitlines():
        if name := re.search(LLC_PASSES, line):
            user_and_system = re.findall(r"([\d.]+) \(", line)[-2]
            seconds[name[1]] = seconds.get(name[1], 0) + float(user_and_system)
    return seconds


def run_llc(setup: Setup, module: Module) -> Result:
    result = compile_with(setup, module.llc(), setup.output("llc", module, ".s"))
    result.passes = llc_pass_times(module) if result.kernels and setup.times_passes else {}
    return result


def run_llc_strategies(setup: Setup, module: Module, plain: Result) -> Result:
    """Per kernel, the best of seven: most waves, then fewest modelled cycles, then spills."""
    best = Result(dict(plain.kernels), plain.wall, plain.cpu, plain.peak_bytes)
    for flag in LLC_STRATEGIES:  # one that crashes offers no kernels
        other = compile_with(setup, module.llc(flag), setup.output("llc-other", module, ".s"))
        best.wall += other.wall
        best.cpu += other.cpu
        best.peak_bytes = max(best.peak_bytes, other.peak_bytes)
        for name, kernel in other.kernels.items():
            rivals = best.kernels.get(name, kernel), kernel
            best.kernels[name] = min(rivals, key=lambda k: (-k.waves, k.cycles, k.spills))
    return best


def assemble(assembly: Path, cpu: str) -> Path:
    code = assembly.with_suffix(".hsaco")
    require(["clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-nogpulib", assembly,
             "-o", code])
    return code


def simulate(setup: Setup, module: Module, assembly: Path, kernels: dict[str, Kernel]) -> None:
    """Gives each kernel that `verify` can run its ratio of simulated cycles."""
    plain = setup.output("llc", module, ".s")
    if not plain.exists():  # its figures were kept from another run
        require(module.llc("-o", plain))
    if module.cpu in WITHOUT_IMAGES and "\timage_" in plain.read_text():
        return
    digest = hashlib.sha256(assembly.read_bytes()).digest()
    if digest not in setup.verdicts:
        sides = [assemble(side, module.cpu) for side in (plain, assembly)]
        timed: Command = [] if module.cpu in WITHOUT_CARD else ["--time"]
        outcome = measure([setup.gcnpipe, "verify", *sides, *timed, "--json", "-q", "-j", "1"])
        if not outcome.output.startswith("{"):  # its status is 1 for a difference too
            raise RuntimeError(f"verify has failed on {assembly}:\n{outcome.output}")
        setup.verdicts[digest] = outcome.output
    verdicts = setup.verdicts[digest]
    assembly.with_suffix(".verdicts").write_text(verdicts)
    for row in json.loads(verdicts)["kernels"]:
        if kernel := kernels.get(row["name"]):
            llcs, ours = row.get("simulated_cycles", (1, 0))
            kernel.verdict, kernel.simulated = row["verdict"], ours / llcs


def run_gcnpipe(setup: Setup, module: Module, contender: str) -> Result:
    pipeline, *flags = PIPELINES.get(contender, [contender, "--no-fallback", "-j", "1"])
    stats = setup.output(contender, module, ".stats")
    # With --stats, LLVM's side is finished even where it cannot win, which no build would pay for.
    asks: Command = ["--stats", stats] if setup.times_passes else []
    options: Command = ["--target", module.cpu, "-q", *asks, *flags, *setup.extra]
    command: Command = [setup.gcnpipe, "run", pipeline, module.bitcode, *options]
    result = compile_with(setup, command, setup.output(contender, module, ".s"))
    if result.wall and asks:
        figures = json.loads(stats.read_text())
        result.passes = {row["name"]: row["seconds"] for row in figures["passes"]}
        for row in figures["functions"]:
            if row["name"] in result.kernels and "llc" in row and "ours" in row:
                ours, llcs = (row[side]["modelled_cycles"] for side in ("ours", "llc"))
                result.kernels[row["name"]].estimated = 1 if row["fallback"] else ours / llcs
    if result.wall and setup.simulates:
        simulate(setup, module, setup.output(contender, module, ".s"), result.kernels)
    return result
