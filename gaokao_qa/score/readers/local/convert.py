"""Makes, once for each model, the copy that ONNX Runtime runs: its graph, its tokenizer and its chat template."""

import re
from collections.abc import Callable
from datetime import date
from pathlib import Path

import orjson
from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from gaokao_qa.common.transfer import check_space
from gaokao_qa.score.readers.local.checkpoint import Tensor, read_checkpoint
from gaokao_qa.score.readers.local.graph import ROTATED_TOGETHER, WEIGHTS_FILE, GraphWriter
from gaokao_qa.score.readers.local.runtimes import CONTEXT_TOKENS, FACTS_FILE, GRAPH_FILE, TOKENIZER_FILE

_ENDS = ("<|im_end|>", "<|endoftext|>")
_MESSAGE = "\0"
_TODAY = date(2025, 1, 1)  # some templates tell the model the date, which must not change its answers
_TRAINING_TAG = re.compile(r"{%-? *(?:end)?generation *-?%}")


def convert(path: Path, folder: Path, progress: Callable[[int, int], object]) -> None:
    """Fill the folder, telling `progress` of the weights done and in all. A model of another kind gets no graph."""
    checkpoint = read_checkpoint(path)
    if not checkpoint or not (turn := _turn(checkpoint.chat_template)):
        return
    matrices = [tensor for tensor in checkpoint.tensors.values() if tensor.rows > 1]
    if any(matrix.columns % ROTATED_TOGETHER for matrix in matrices):
        return
    done, total = 0, sum(matrix.rows * matrix.columns for matrix in matrices)
    check_space(folder, total, "the converted model")

    def count(matrix: Tensor) -> None:
        nonlocal done
        done += matrix.rows * matrix.columns
        progress(done, total)

    with open(folder / WEIGHTS_FILE, "wb") as weights:
        graph = GraphWriter(checkpoint, CONTEXT_TOKENS, weights, count).write()
    (folder / GRAPH_FILE).write_bytes(graph.SerializeToString())
    (folder / TOKENIZER_FILE).write_text(checkpoint.tokenizer.to_str(), "utf-8")
    ends = [checkpoint.tokenizer.token_to_id(token) for token in (checkpoint.end_token, *_ENDS)]
    facts = {"turn": turn, "ends": ends, "embeddings": checkpoint.tensors["token_embd.weight"]}
    (folder / FACTS_FILE).write_bytes(orjson.dumps(facts))


def _turn(chat_template: str) -> list[str] | None:
    """What the template puts before a user's message, and between that and a reply without thinking."""
    environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    try:
        rendered = environment.from_string(_TRAINING_TAG.sub("", chat_template)).render(
            messages=[{"role": "user", "content": _MESSAGE}],
            add_generation_prompt=True,
            enable_thinking=False,
            strftime_now=_TODAY.strftime,
        )
    except TemplateError:
        return None
    return rendered.split(_MESSAGE) if rendered.count(_MESSAGE) == 1 else None
