"""Starts `gaokao-qa serve` on the starter index and loads it from loopback with the development questions.

python -m eval.load    writes results/load.json; fails on an error, an answer unlike the CLI's, or growing memory
"""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any

import httpx
import numpy as np
import orjson
import psutil

from eval import data
from eval.docs import fill
from gaokao_qa.questions import to_record

CLIENTS, SECONDS, SOLO_SECONDS, SAMPLE_SECONDS = 32, 60, 5, 5
MAX_GROWTH = 0.03  # of resident memory, over the second half of the run
_CLI = [sys.executable, "-m", "gaokao_qa"]
Case = tuple[bytes, Any]  # a question, and the CLI's answer


@contextmanager
def serving() -> Iterator[tuple[str, psutil.Process]]:
    """A running server's URL and process."""
    command = [*_CLI, "serve", "--index", "starter", "--port", "0", "--reader", "none"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor() as pool:
        try:
            assert server.stderr
            url = re.search(r"http://\S+", line := server.stderr.readline()) or sys.exit(line)
            pool.submit(sys.stderr.writelines, server.stderr)
            yield url[0], psutil.Process(server.pid)
        finally:
            server.terminate()


def _cases() -> list[Case]:
    bodies = [orjson.dumps(to_record(question)) for question in data.development()]
    command = [*_CLI, "answer", "-", "--index", "starter", "--json", "--reader", "none"]
    printed = subprocess.run(command, input=b"\n".join(bodies), stdout=subprocess.PIPE, check=True).stdout
    return list(zip(bodies, map(orjson.loads, printed.splitlines()), strict=True))


def _client(url: str, cases: Sequence[Case], first: int, seconds: float) -> list[tuple[float, str]]:
    """Ask one question after another without a pause. Gives each request's seconds and outcome."""
    done, coming = [], islice(cycle(cases), first, None)
    with httpx.Client(base_url=url, timeout=30, trust_env=False, verify=False) as client:
        end = time.perf_counter() + seconds
        while (start := time.perf_counter()) < end:
            body, expected = next(coming)
            try:
                answers = client.post("api/answer", content=body).raise_for_status().json()["answers"]
                outcome = "same" if answers == [expected] else "different"
            except httpx.HTTPError:
                outcome = "error"
            done.append((time.perf_counter() - start, outcome))
    return done


def _run(url: str, server: psutil.Process, cases: Sequence[Case], clients: int, seconds: int) -> dict[str, Any]:
    memory = []
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(_client, url, cases, at * len(cases) // clients, seconds) for at in range(clients)]
        for _ in range(seconds // SAMPLE_SECONDS):
            wait(running, SAMPLE_SECONDS)
            memory.append(round(server.memory_info().rss / 2**20, 1))
    times, outcomes = zip(*(request for client in running for request in client.result()), strict=True)
    counts, (p50, p99) = Counter(outcomes), (np.percentile(times, [50, 99]) * 1000).round(1)
    return {
        "clients": clients,
        "seconds": seconds,
        "requests": len(times),
        "per_second": round(len(times) / seconds),
        "errors": counts["error"],
        "unlike_cli": counts["different"],
        "p50_ms": p50,
        "p99_ms": p99,
        "resident_mb": memory,
    }


def publish(runs: Sequence[dict[str, Any]]) -> None:
    """Write the table of docs/api.md."""
    rows = [["clients", "seconds", "requests", "errors", "unlike the CLI", "p50 ms", "p99 ms", "memory at the end, MB"]]
    for run in runs:
        counts = [run[name] for name in ("clients", "seconds", "requests", "errors", "unlike_cli", "p50_ms", "p99_ms")]
        rows.append([f"{number:,.0f}" for number in (*counts, run["resident_mb"][-1])])
    fill("api.md", "load", rows)


def main() -> None:
    """Run one client, then many; save and print."""
    machine, cases = {"cores": os.cpu_count(), "load_before": round(psutil.getloadavg()[0], 1)}, _cases()
    with serving() as (url, server):
        runs = [_run(url, server, cases, 1, SOLO_SECONDS), _run(url, server, cases, CLIENTS, SECONDS)]
    data.save("load", machine | {"runs": runs})
    publish(runs)
    print((data.RESULTS / "load.json").read_text())
    memory = runs[-1]["resident_mb"]
    if any(run["errors"] or run["unlike_cli"] for run in runs):
        sys.exit("Some requests failed or were answered otherwise than by the CLI.")
    if memory[-1] > memory[len(memory) // 2 - 1] * (1 + MAX_GROWTH):
        sys.exit("Memory is still growing.")


if __name__ == "__main__":
    main()
