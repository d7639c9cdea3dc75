"""`python -m eval.bank [TOOL...]` measures the tools named, or all, into eval/results/bank.json and docs/bank.md."""

import json
import platform
import sys

from threadpoolctl import threadpool_limits

from eval.bank import assemble, classify, dedupe, difficulty, similar
from eval.bank.table import tabulate
from eval.data import save, saved

# Dedupe comes first: a child process's peak memory starts from its parent's.
TOOLS = {
    "dedupe": dedupe.run,
    "similar": similar.run,
    "difficulty": difficulty.run,
    "classify": classify.run,
    "assemble": assemble.run,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TOOLS:
        with threadpool_limits(1):
            figures = json.dumps(TOOLS[name](), default=lambda number: number.item())
        results = saved("bank")
        results["machine"] = f"{platform.machine()}, one thread, Python {platform.python_version()}"
        save("bank", results | {name: json.loads(figures, parse_float=lambda text: round(float(text), 4))})
    tabulate(saved("bank"))
