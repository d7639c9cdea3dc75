"""Times whole commands."""

import os
import platform
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

import psutil

from gaokao_qa.common.processes import cores


def machine() -> dict[str, Any]:
    """What the figures were measured on."""
    return {
        "cores": cores(),
        "machine": platform.machine(),
        "python": platform.python_version(),
        "load": os.getloadavg()[0],
    }


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run(*arguments: object, watch_memory: bool = False) -> dict[str, float]:
    """Run Python with these arguments. Memory is the peak sum of its processes' resident sizes."""
    started, cpu_before, peak = time.perf_counter(), _children_cpu(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while watch_memory and process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(it.memory_info().rss for it in [process, *process.children(recursive=True)]))
        time.sleep(0.02 if time.perf_counter() - started < 3 else 0.2)
    if process.wait():
        raise RuntimeError(f"failed: {arguments}")
    times = {"seconds": round(time.perf_counter() - started, 3), "cpu_seconds": round(_children_cpu() - cpu_before, 2)}
    return times | ({"megabytes": peak >> 20} if watch_memory else {})


def median_seconds(*arguments: object, runs: int = 5) -> float:
    """The middle time of several runs."""
    return sorted(run(*arguments)["seconds"] for _ in range(runs))[runs // 2]
