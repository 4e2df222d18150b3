"""Running a program and measuring what it cost."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
Command = Sequence[Union[str, Path]]


@dataclass
class Outcome:
    status: int
    output: str
    wall: float
    cpu: float
    peak_bytes: int  # of the largest process, children included


def measure(command: Command) -> Outcome:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=output) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        wall = time.perf_counter() - start
        output.seek(0)
        cpu = usage.ru_utime + usage.ru_stime
        return Outcome(child.returncode, output.read(), wall, cpu, usage.ru_maxrss * 1024)


def require(command: Command) -> Outcome:
    outcome = measure(command)
    if outcome.status:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{outcome.output}")
    return outcome
