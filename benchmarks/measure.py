"""Run one side of a benchmark in a process of its own, under limits of time and memory.

`python -m benchmarks.measure MODULE:FUNCTION ARGUMENTS` is that process for a Python function.
"""

import json
import os
import pkgutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread

import psutil

GB = 10**9
_ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Cost:
    """What a process took. `amount` is in `unit`, and None if a `failure` ended the process."""

    amount: float | None
    peak: int  # bytes
    output: str = ""
    failure: str = ""
    unit: str = "s"
    processor: float = 0.0  # seconds, over all cores

    def __str__(self) -> str:
        if self.amount is None:
            return self.failure
        amount = f"{self.amount:.3g}" if self.amount < 100 else f"{self.amount:,.0f}"
        return f"{amount} {self.unit}, {self.peak / GB:.2f} GB"


def run_python(arguments: list[object], seconds: float, memory: float) -> Cost:
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=errors, cwd=_ROOT)
        watched, ended, stopped = psutil.Process(process.pid), Event(), []

        def watch() -> None:
            while not (ended.wait(0.05) or stopped):
                try:
                    if watched.memory_info().rss > memory:
                        stopped.append(f"did not fit in {memory / GB:g} GB")
                    elif time.perf_counter() - start > seconds:
                        stopped.append(f"did not finish in {seconds:g} s")
                    if stopped:
                        watched.kill()
                except psutil.NoSuchProcess:
                    return

        Thread(target=watch, daemon=True).start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        ended.set()
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        output.seek(0)
        errors.seek(0)
        if not process.returncode:
            start_of_output = output.read(2000)  # a large parent would inflate `peak`
            return Cost(elapsed, peak, start_of_output, processor=usage.ru_utime + usage.ru_stime)
        cause = (errors.read().strip().splitlines() or ["killed"])[-1]
        return Cost(None, peak, failure=stopped[0] if stopped else f"failed: {cause[:200]}")


def _call(name: str, arguments: str) -> None:
    """Print the seconds that a function takes after its imports, or the amount that it returns."""
    function = pkgutil.resolve_name(name)
    start = time.perf_counter()
    amount = function(*json.loads(arguments))
    print(time.perf_counter() - start if amount is None else amount)


if __name__ == "__main__":
    _call(*sys.argv[1:])
