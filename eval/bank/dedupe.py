"""The dedupe command on 100,000 questions with planted copies, and its verdicts on Math23K."""

import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import opencc
import orjson
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from eval.baidu import baidu_questions
from eval.data import data_folder
from gaokao_qa.bank import find_duplicates
from gaokao_qa.questions import Question
from gaokao_qa.solver import read_examples

_SIZE, _PLANTED = 100_000, 5000
_COMMAND = "from gaokao_qa.cli.bank import app; app()"
_TRADITIONAL = opencc.OpenCC("s2t")


def run() -> dict[str, Any]:
    """Both."""
    scale = _scale()
    examples = read_examples(data_folder() / "math/math23k-train.jsonl")
    pairs = find_duplicates([Question(example.text, {}) for example in examples])
    verdicts = {}
    for name, is_variant in (("duplicates", False), ("variants", True)):
        same = [
            examples[it.first].answers == examples[it.second].answers for it in pairs if it.is_variant == is_variant
        ]
        verdicts[name] = {"pairs": len(same), "same_answer": np.mean(same)}
    return {"scale": scale, "math23k": verdicts}


def _retyped(question: Question, draw: random.Random) -> Question:
    """With a source in front, options shuffled, one stem character in 20 dropped, and in traditional script."""
    stem = "（2019·模拟）" + "".join(char for char in question.stem if draw.random() > 0.05)
    options = draw.sample(list(question.options.values()), 4)
    return Question(_TRADITIONAL.convert(stem), dict(zip("ABCD", map(_TRADITIONAL.convert, options), strict=True)))


def _scale() -> dict[str, Any]:
    """The real bank, made up to size with questions spliced from its pieces, which share much of their wording."""
    real, draw = baidu_questions(data_folder()), random.Random(0)
    bank = list(real)
    while len(bank) < _SIZE - _PLANTED:
        head, tail, *others = draw.sample(real, 6)
        options = {letter: other.options[letter] for letter, other in zip("ABCD", others, strict=True)}
        bank.append(
            replace(head, stem=head.stem[: len(head.stem) // 2] + tail.stem[len(tail.stem) // 2 :], options=options)
        )
    originals = draw.sample(range(len(real)), _PLANTED)
    bank += [_retyped(real[at], draw) for at in originals]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bank.jsonl")
        records = ({"id": at, "stem": it.stem, "options": it.options} for at, it in enumerate(bank))
        path.write_bytes(b"\n".join(map(orjson.dumps, records)))
        del bank
        start, command = time.perf_counter(), [sys.executable, "-c", _COMMAND, "dedupe", str(path), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            ends = np.array([orjson.loads(line)["ids"] for line in process.stdout or ()]).T
            usage, wall = os.wait4(process.pid, 0)[2], time.perf_counter() - start
    groups = connected_components(coo_array((np.ones(ends.shape[1]), tuple(ends)), (_SIZE, _SIZE)), directed=False)[1]
    spliced = (ends >= len(real)) & (ends < _SIZE - _PLANTED)
    return {
        "questions": _SIZE,
        "real": len(real),
        "planted": _PLANTED,
        "pairs": ends.shape[1],
        "planted_found": np.mean(groups[originals] == groups[-_PLANTED:]),
        "pairs_with_a_spliced_question": spliced.any(0).sum(),
        "wall_s": wall,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss // 1024,
    }
