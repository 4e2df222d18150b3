"""The figures of each kernel in an assembly file."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from process import require


@dataclass
class Kernel:
    waves: int
    vgprs: int
    spills: int  # VGPR dwords stored
    cycles: float  # modelled; 0 without a scorer
    scratch: int = 0  # bytes a lane; 0 without a scorer
    verdict: str = ""  # of `verify`, where it was simulated
    # Ratios to llc's code, or 0: by the simulator, and by gcnpipe's own cost model.
    simulated: float = 0
    estimated: float = 0


def ask_scorer(scorer: Path, assembly: Path) -> dict[str, Kernel]:
    rows = map(json.loads, require([sys.executable, scorer, assembly]).output.splitlines())
    keys = "occupancy", "vgprs", "vgpr_spills", "cycles", "scratch"
    return {row["name"]: Kernel(*(row[key] for key in keys)) for row in rows}


def read_comments(assembly: Path) -> dict[str, Kernel]:
    """What llc's comments say. A kernel whose figures are formulas there is left out."""
    kernels = {}
    for function in assembly.read_text().split("; -- Begin function ")[1:]:
        counts = re.search(r"; NumVGPRsForWavesPerEU: (\d+)\n.*?; Occupancy: (\d+)", function, re.S)
        if counts and ".amdhsa_kernel" in function:
            stored = sum(map(int, re.findall(r"; (\d+)-byte Folded Spill", function)))
            kernels[function.split()[0]] = Kernel(int(counts[2]), int(counts[1]), stored // 4, 0)
    return kernels


def judge(scorer: Path | None, assembly: Path) -> dict[str, Kernel]:
    return ask_scorer(scorer, assembly) if scorer else read_comments(assembly)
