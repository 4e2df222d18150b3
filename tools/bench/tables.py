"""Comparing each contender with llc's default, as Markdown tables."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Callable, Iterable

from contenders import Result
from corpus import Module
from judge import Kernel

NOTICEABLE, SEVERE = 1.05, 1.25  # changes in cycles that count
WORTH_SCRATCH = 0.9  # of the simulated cycles


@dataclass
class Measured:
    module: Module
    ceilings: dict[str, int]
    results: dict[str, Result]  # by contender


@dataclass
class Pair:
    label: str
    base: Kernel
    new: Kernel
    register_limited: bool

    @property
    def ratio(self) -> float:
        return self.new.cycles / self.base.cycles if self.base.cycles else 1


def pairs_of(rows: list[Measured], contender: str) -> list[Pair]:
    return [
        Pair(f"{row.module.name}:{name}", base, new, base.waves < row.ceilings[name])
        for row in rows
        for name, base in row.results["llc"].kernels.items()
        if (new := row.results[contender].kernels.get(name))
    ]


def markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, *rows]
    widths = [max(3, *(len(line[i]) for line in lines)) for i in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def share(count: int, total: int) -> str:
    return f"{count} ({count / total:.1%})" if total else "-"


def against(value: float, base: float, unit: str = "") -> str:
    return f"{value:.0f}{unit} ({value / base:.2f})" if base else f"{value:.0f}{unit}"


QUALITY = ["kernels", "limited", "gain a wave", "lose one, not faster", "VGPR spills"]
QUALITY += ["modelled cycles", "where llc has no scratch", "over 5% slower", "over 25%"]


def mean(ratios: list[float]) -> str:
    return f"{geometric_mean(ratios):.3f}" if ratios else "-"


def quality(pairs: list[Pair]) -> list[str]:
    limited = [p for p in pairs if p.register_limited]
    lost = sum(p.new.waves < p.base.waves and p.ratio * NOTICEABLE >= 1 for p in pairs)
    modelled = [p for p in pairs if p.base.cycles]
    return [
        str(len(pairs)),
        str(len(limited)),
        share(sum(p.new.waves > p.base.waves for p in limited), len(limited)),
        share(lost, len(pairs)),
        against(sum(p.new.spills for p in pairs), sum(p.base.spills for p in pairs)),
        mean([p.ratio for p in modelled]),
        mean([p.ratio for p in modelled if not p.base.scratch]),
        share(sum(p.ratio > NOTICEABLE for p in modelled), len(modelled)),
        share(sum(p.ratio > SEVERE for p in modelled), len(modelled)),
    ]


def quality_table(rows: list[Measured], contenders: list[str]) -> str:
    return markdown(["", *QUALITY], ([c, *quality(pairs_of(rows, c))] for c in contenders))


def grouped_table(rows: list[Measured], contender: str, key: Callable[[Module], str]) -> str:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row.module)].append(row)
    lines = ([name, *quality(pairs_of(group, contender))] for name, group in sorted(groups.items()))
    return markdown([contender, *QUALITY], lines)


def simulation(pairs: list[Pair]) -> list[str]:
    timed = [p for p in pairs if p.new.simulated]
    changed = [p for p in timed if not 1 / NOTICEABLE <= p.new.simulated <= NOTICEABLE]
    with_new_scratch = [p for p in pairs if p.new.scratch and not p.base.scratch]

    def agreement(ratio_of: Callable[[Pair], float]) -> str:
        known = [p for p in changed if ratio_of(p)]
        return share(sum((ratio_of(p) - 1) * (p.new.simulated - 1) > 0 for p in known), len(known))

    return [
        str(len(timed)),
        str(sum(p.new.verdict == "different" for p in pairs)),
        mean([p.new.simulated for p in timed]),
        share(sum(p.new.simulated > NOTICEABLE for p in timed), len(timed)),
        share(sum(p.new.simulated > SEVERE for p in timed), len(timed)),
        str(sum(not 0 < p.new.simulated <= WORTH_SCRATCH for p in with_new_scratch)),
        str(len(changed)),
        agreement(lambda p: p.new.estimated),
        agreement(lambda p: p.ratio if p.base.cycles else 0),
    ]


def simulation_table(rows: list[Measured], contenders: list[str]) -> str:
    header = ["", "kernels", "different", "simulated cycles", "over 5% slower", "over 25%"]
    header += ["new scratch, not 10% faster", "over 5% either way"]
    header += ["cost model has the sign", "scorer has the sign"]
    return markdown(header, ([c, *simulation(pairs_of(rows, c))] for c in contenders))


def expense(rows: list[Measured], contender: str) -> list[str]:
    done = [row.results for row in rows if row.results[contender].wall]
    base, new = [results["llc"] for results in done], [results[contender] for results in done]
    passes: dict[str, float] = defaultdict(float)
    for result in new:
        for name, seconds in result.passes.items():
            passes[name] += seconds

    def peak(results: list[Result]) -> float:
        return max((r.peak_bytes for r in results), default=0) / 2**20

    return [
        contender,
        str(len(rows) - len(done)),
        against(sum(r.wall for r in new), sum(r.wall for r in base), " s"),
        against(sum(r.cpu for r in new), sum(r.cpu for r in base), " s"),
        against(peak(new), peak(base), " MiB"),
        ", ".join(f"{name} {seconds:.1f}" for name, seconds in passes.items() if seconds >= 0.05),
    ]


def expense_table(rows: list[Measured], contenders: list[str]) -> str:
    header = ["", "failed", "wall time", "processor time", "peak memory", "seconds per pass"]
    return markdown(header, (expense(rows, c) for c in contenders))


def kernel_table(rows: list[Measured], contender: str, count: int) -> str:
    """The kernels that came out worst."""
    pairs = pairs_of(rows, contender)
    pairs.sort(key=lambda p: (p.new.waves >= p.base.waves or p.ratio * NOTICEABLE < 1, -p.ratio))
    fields = ["waves", "vgprs", "spills"]
    lines = (
        [p.label, f"{p.ratio:.2f}", *(f"{vars(p.base)[f]} > {vars(p.new)[f]}" for f in fields)]
        for p in pairs[:count]
    )
    return markdown([contender, "modelled cycles", *fields], lines)
