"""Times whole processes, and lays the results side by side."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from implicata.parallel import usable_cores


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    """Of the largest single process."""
    output: str


class Row(NamedTuple):
    """One comparison. `ours` and `theirs` are seconds for the same work, so a ratio above 1 means we are faster."""

    work: str
    compared_with: str
    ours: float
    theirs: float
    peak_megabytes: float | None = None


def timed(*words: object, keep_output: bool = False) -> Run:
    """Runs `python WORDS...` to its end."""
    started = time.perf_counter()
    line = [sys.executable, *map(str, words)]
    process = subprocess.Popen(line, stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL, text=True)
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, line)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, output)


def implicata(*words: object, keep_output: bool = False) -> Run:
    return timed("-m", "implicata", *words, keep_output=keep_output)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    facts = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    flags = facts.get("flags", facts.get("Features", "")).split()
    wanted = ("avx2", "avx512f", "avx512_vnni", "avx_vnni", "amx_int8", "asimddp", "i8mm")
    name = facts.get("model name", platform.machine())
    return f"{name}, {usable_cores()} cores, {' '.join(flag for flag in wanted if flag in flags)}"


def table(rows: Iterable[Row]) -> str:
    lines = ["| Work | Compared with | Ours | Theirs | Ratio | Our peak memory |", "|---|---|--:|--:|--:|--:|"]
    for row in rows:
        memory = f"{row.peak_megabytes:.0f} MB" if row.peak_megabytes else ""
        times = f"{_duration(row.ours)} | {_duration(row.theirs)} | {row.theirs / row.ours:.2f}×"
        lines.append(f"| {row.work} | {row.compared_with} | {times} | {memory} |")
    return "\n".join(lines)


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.2f} ms"
