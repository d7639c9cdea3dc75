"""What runs a model: ONNX Runtime on the processor, and llama.cpp for a GPU or a model of another kind.

Both take a user's message, and call `check`, which may raise, as they go.
"""

import os
import secrets
from collections.abc import Callable
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from gaokao_qa.common.probability import softmax
from gaokao_qa.score.readers.llm.completion import ReplyError

CONTEXT_TOKENS = 4096
FACTS_FILE, GRAPH_FILE, TOKENIZER_FILE = "facts.json", "graph.onnx", "tokenizer.json"
_TOKENS_AT_ONCE = 512  # bounds the memory of a pass, and the wait after a cancel
_LIKELIEST = 40


class OnnxRuntime:
    """It keeps the last text's keys and values, so a text that begins alike costs only the tokens that differ."""

    def __init__(self, converted: Path, threads: int) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        from gaokao_qa.score.readers.local.checkpoint import Tensor

        onnxruntime.disable_telemetry_events()
        facts = orjson.loads((converted / FACTS_FILE).read_bytes())
        (self._opening, self._closing), self._ends = facts["turn"], facts["ends"]
        self._tokenizer = Tokenizer.from_str((converted / TOKENIZER_FILE).read_text("utf-8"))
        self._embeddings = Tensor(**facts["embeddings"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = threads, False
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(converted / GRAPH_FILE, options, ["CPUExecutionProvider"])
        self._seen: list[int] = []
        self._past = {
            it.name: np.zeros((1, it.shape[1], 0, it.shape[3]), np.float32)
            for it in self._session.get_inputs()
            if it.name.startswith("past.")
        }
        self.tokens_read = 0

    def next_tokens(self, message: str, reply: str, check: Callable[[], object]) -> list[tuple[str, float]]:
        """The likeliest tokens to continue a reply that begins so, with their probabilities."""
        chances = softmax(self._logits(self._encode(message, reply), check).astype(float))
        likeliest = np.argpartition(-chances, _LIKELIEST)[:_LIKELIEST].tolist()
        return [(self._tokenizer.decode([token]), float(chances[token])) for token in likeliest]

    def generate(self, message: str, max_tokens: int, check: Callable[[], object]) -> str:
        """A reply, taking the likeliest token each time."""
        prompt = self._encode(message, "")
        written: list[int] = []
        while len(written) < min(max_tokens, CONTEXT_TOKENS - len(prompt)):
            if (token := int(self._logits(prompt + written, check).argmax())) in self._ends:
                break
            written.append(token)
        return str(self._tokenizer.decode(written))

    def _encode(self, message: str, reply: str) -> list[int]:
        text = self._opening + message + self._closing + reply
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        if len(tokens) >= CONTEXT_TOKENS:
            raise ReplyError(f"the question is longer than the {CONTEXT_TOKENS:,} tokens that the model reads")
        return tokens

    def _logits(self, tokens: list[int], check: Callable[[], object]) -> NDArray[np.float32]:
        shared = len(list(takewhile(bool, map(eq, self._seen, tokens[:-1]))))
        for start in range(shared, len(tokens), _TOKENS_AT_ONCE):
            check()
            end = min(start + _TOKENS_AT_ONCE, len(tokens))
            inputs = {name: np.ascontiguousarray(kept[:, :, :start]) for name, kept in self._past.items()}
            inputs["embedded"] = self._embeddings.read(tokens[start:end])
            place = {"last": np.array([end - 1], np.int32), "total": np.array(end, np.int32)}
            logits, *present = self._session.run(None, inputs | place)
            self._past, self._seen = dict(zip(self._past, present, strict=True)), tokens[:end]
            self.tokens_read += end - start
        return np.asarray(logits[0])


class LlamaCpp:
    """llama.cpp's server, inside this process. It opens a port on this machine, so a random key shuts that."""

    def __init__(self, model: Path, threads: int) -> None:
        import xllamacpp

        settings = xllamacpp.CommonParams()
        settings.model.path, settings.n_ctx, settings.n_parallel = str(model), CONTEXT_TOKENS, 1
        settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = threads
        settings.hostnames, settings.api_keys, settings.ui = ["127.0.0.1"], [secrets.token_hex()], False
        settings.verbosity, settings.warmup, settings.cache_ram_mib, settings.offline = 0, False, 0, True
        self._server = xllamacpp.Server(settings)

    def next_tokens(self, message: str, reply: str, check: Callable[[], object]) -> list[tuple[str, float]]:
        """The likeliest tokens to continue a reply that begins so, with their probabilities."""
        check()
        whole = [["A", 100]]  # the server tells of a token only if it writes whole characters; the odds are unbiased
        choice = self._complete(message, reply, max_tokens=1, logprobs=True, top_logprobs=_LIKELIEST, logit_bias=whole)
        written = (choice.get("logprobs") or {}).get("content") or [{"top_logprobs": []}]
        return [(it["token"], float(np.exp(it["logprob"]))) for it in written[0]["top_logprobs"]]

    def generate(self, message: str, max_tokens: int, check: Callable[[], object]) -> str:
        """A reply, taking the likeliest token each time."""
        check()
        return str(self._complete(message, "", max_tokens=max_tokens)["message"]["content"])

    def _complete(self, message: str, reply: str, **settings: Any) -> Any:
        turns = [{"role": "user", "content": message}] + [{"role": "assistant", "content": reply}] * bool(reply)
        request = {"messages": turns, "temperature": 0, "chat_template_kwargs": {"enable_thinking": False}}
        try:
            response = self._server.handle_chat_completions(request | settings)
        except RuntimeError as error:
            response = error
        if not isinstance(response, dict) or "choices" not in response:
            raise ReplyError(f"llama.cpp: {response}")
        return response["choices"][0]


def gpu() -> str | None:
    """The name of a GPU that the installed llama.cpp can use."""
    import xllamacpp

    devices = xllamacpp.get_device_info()
    return next((str(it["description"]) for it in devices if it["type"].name.endswith("GPU")), None)
