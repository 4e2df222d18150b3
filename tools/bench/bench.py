#!/usr/bin/env python3
"""Compares gcnpipe with llc on a folder of kernels: waves, spills, modelled cycles, time, memory.

The contenders take turns on each module, so their times come from one run of one machine.
"""

import argparse
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any, Callable

import contenders
import tables
from contenders import Result, Setup
from corpus import Module, find_modules, wave_ceilings
from judge import Kernel
from plot import plot
from process import ROOT
from tables import Measured


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", nargs="?", type=Path, default=ROOT / "examples" / "kernels",
        help="a folder of .cl and .hip files, or of CPU/NAME.bc")
    add("--contenders", default=",".join(contenders.ALL),
        help="some of %(default)s, or pipeline files")
    add("--targets", default="gfx900,gfx906,gfx90a",
        help="a later one without a folder gets its nearest relative's modules, retargeted")
    add("--only", default="", metavar="REGEX", help="the modules whose CPU/NAME matches")
    add("--every", type=int, default=1, metavar="N", help="every Nth module")
    add("--scorer", type=Path, help="score.py, which gives the modelled cycles")
    add("--simulate", action="store_true", help="also time each kernel with `verify --time`")
    add("--passes", action="store_true",
        help="also time our passes and LLVM's, which slows both, and read our cost model")
    add("--gcnpipe", type=Path, default=ROOT / "build" / "bin" / "gcnpipe")
    add("--work", type=Path, default=ROOT / "build" / "bench", help="where the results go")
    add("--keep-llc", type=Path, metavar="DIR",
        help="keep llc's results there for later runs, whose times then do not compare")
    add("--arg", action="append", default=[], help="a further argument of `gcnpipe run`")
    add("--worst", type=int, default=0, metavar="N", help="list the N worst kernels")
    add("--groups", action="store_true", help="also give the results per project and per target")
    add("-j", "--jobs", type=int, default=1, help="modules at once; more than 1 blurs wall times")
    return parser.parse_args()


def kept(folder: Path | None, name: str, compute: Callable[[], Any]) -> Any:
    if not folder:
        return compute()
    file = folder / f"{name}.json"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(compute()))
    return json.loads(file.read_text())


def measure_module(setup: Setup, module: Module, names: list[str], keep: Path | None) -> Measured:
    def llc_result(name: str, run: Callable[[], Result]) -> Result:
        fields = kept(keep, f"{name}/{module.name}", lambda: asdict(run()))
        fields["kernels"] = {key: Kernel(**value) for key, value in fields["kernels"].items()}
        return Result(**fields)

    plain = llc_result("llc", lambda: contenders.run_llc(setup, module))
    results = {"llc": plain}
    for name in names:
        if name == "llc-best":
            results[name] = llc_result(
                name, lambda: contenders.run_llc_strategies(setup, module, plain)
            )
        else:
            results[name] = contenders.run_gcnpipe(setup, module, name)
        if results[name].complaint:
            print(f"{module.name}, {name}: {results[name].complaint[:400]}", file=sys.stderr)
    ceilings = kept(keep, f"ceilings/{module.name}", lambda: wave_ceilings(module))
    return Measured(module, ceilings, results)


def describe(rows: list[Measured], names: list[str], arguments: argparse.Namespace) -> str:
    parts = [tables.quality_table(rows, names), tables.expense_table(rows, ["llc", *names])]
    if arguments.simulate:
        parts.append(tables.simulation_table(rows, names))
    for name in names:
        if arguments.groups:
            parts.append(tables.grouped_table(rows, name, lambda module: module.project))
            parts.append(tables.grouped_table(rows, name, lambda module: module.cpu))
        if arguments.worst:
            parts.append(tables.kernel_table(rows, name, arguments.worst))
    return "\n\n".join(parts) + "\n"


def save(rows: list[Measured], names: list[str], text: str, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    (work / "results.md").write_text(text)
    (work / "results.json").write_text(json.dumps([asdict(row) for row in rows], default=str))
    ratios = {name: [pair.ratio for pair in tables.pairs_of(rows, name)] for name in names}
    (work / "cycles.svg").write_text(plot(ratios))


def main() -> int:
    arguments = parse_arguments()
    setup = Setup(arguments.gcnpipe, arguments.scorer, arguments.work, arguments.arg,
                  arguments.simulate, arguments.passes)
    names = [name for name in arguments.contenders.split(",") if name != "llc"]
    found = find_modules(arguments.corpus, arguments.targets.split(","), setup.gcnpipe, setup.work)
    modules = [m for m in found if re.search(arguments.only, m.name)][:: arguments.every]
    if not modules:
        sys.exit(f"bench: no kernels in {arguments.corpus}")
    keep = arguments.keep_llc
    with ThreadPoolExecutor(arguments.jobs) as pool:
        rows = list(pool.map(lambda module: measure_module(setup, module, names, keep), modules))
    text = describe(rows, names, arguments)
    save(rows, names, text, setup.work)
    print(text, end="")
    return int(any(not result.wall for row in rows for result in row.results.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (RuntimeError, OSError) as error:
        sys.exit(f"bench: {error}")
