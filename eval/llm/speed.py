"""Times a paper of 24 questions through our reader, and through the plain recipe on transformers and on llama.cpp.

python -m eval.llm.speed MODEL SAFETENSORS PEER_GGUF [NAME]    takes 4 minutes; writes results/speed-llm.json under NAME

The three are one model: ours, transformers' folder or name, and a Q4_0 file, which llama.cpp reads fastest.
"""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from eval import data
from eval.docs import fill
from eval.speed.measure import machine
from gaokao_qa.answer import Answer
from gaokao_qa.common.processes import cores
from gaokao_qa.engine import Engine
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm.prompt import REPLY_OPENING
from gaokao_qa.score.readers.local import LocalReader
from gaokao_qa.score.readers.local.runtimes import LlamaCpp

QUESTIONS, PASSAGE_CHARACTERS = 24, 330
PEER_SECONDS = 50  # after which a peer stops, and its time is scaled up by the prompts' lengths
OURS, PEERS = "gaokao-qa", ("transformers, bfloat16", "llama.cpp, Q4_0")


def paper() -> list[Question]:
    """Spread evenly over the development questions."""
    questions = data.development()
    return questions[:: len(questions) // QUESTIONS][:QUESTIONS]


def plain_prompt(question: Question, answer: Answer) -> str:
    """The plain recipe: the best passage, for every question."""
    passage = answer.context[0].text[:PASSAGE_CHARACTERS] if answer.context else ""
    options = "\n".join(f"{letter}. {text}" for letter, text in question.options.items())
    return f"请回答下面的高考单项选择题。资料可能与题目无关。\n\n资料：\n{passage}\n\n题目：{question.stem}\n{options}"


def _transformers(model: str) -> Callable[[str], object]:
    import torch
    import transformers

    torch.set_num_threads(cores())
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForCausalLM.from_pretrained(model, dtype=torch.bfloat16)

    def read(prompt: str) -> object:
        settings = {"add_generation_prompt": True, "enable_thinking": False, "tokenize": False}
        turn = tokenizer.apply_chat_template([{"role": "user", "content": prompt}], **settings)
        with torch.inference_mode():
            return network(**tokenizer(turn + REPLY_OPENING, return_tensors="pt"), logits_to_keep=1, use_cache=False)

    return read


def _llama_cpp(model: str) -> Callable[[str], object]:
    runtime = LlamaCpp(Path(model), cores())
    return lambda prompt: runtime.next_tokens(prompt, REPLY_OPENING, lambda: None)


def time_peer(read: Callable[[str], object]) -> dict[str, float]:
    """Seconds for the paper, once the model is loaded."""
    questions = paper()
    prompts = list(map(plain_prompt, questions, Engine.open("starter").answer_all(questions)))
    read("")
    started, done = time.perf_counter(), 0
    while done < len(prompts) and time.perf_counter() - started < PEER_SECONDS:
        read(prompts[done])
        done += 1
    share = sum(map(len, prompts[:done])) / sum(map(len, prompts))
    return {"seconds": round((time.perf_counter() - started) / share, 1), "questions_run": done}


def time_ours(model: str) -> dict[str, float]:
    """Seconds for the paper, retrieval included, once the model is loaded."""
    engine, reader, questions = Engine.open("starter"), LocalReader(model, cache=False), paper()
    reader.generate("", 1)
    started = time.perf_counter()
    answers = list(engine.answer_all(questions, reader=reader))
    seconds, skipped = time.perf_counter() - started, sum(answer.decided_by != "model" for answer in answers)
    return {"seconds": round(seconds, 1), "questions_run": len(answers), "skipped": skipped}


def in_own_process(system: str, model: str) -> Any:
    """One system's figures, with the whole process's time."""
    started = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-m", "eval.llm.speed", system, model])
    return orjson.loads(printed) | {"process_seconds": round(time.perf_counter() - started, 1)}


def main(gguf: str, safetensors: str, peer_gguf: str, name: str = "AVX-512") -> None:
    """Measure, save and fill in the docs."""
    Engine.open("starter"), LocalReader(gguf)  # each is built on its first use
    setting, models = machine(), zip((OURS, *PEERS), (gguf, safetensors, peer_gguf), strict=True)
    systems = {system: in_own_process(system, model) for system, model in models}
    results = data.saved("speed-llm") | {name: {"machine": setting, "systems": systems}}
    data.save("speed-llm", results)
    rows = [
        [
            processor,
            system,
            f"{it['seconds']:.0f}",
            f"{it['seconds'] / run['systems'][OURS]['seconds']:.1f}",
            f"{it['process_seconds']:.0f}" if system == OURS else "",
            f"{it['megabytes'] / 1024:.1f}",
        ]
        for processor, run in results.items()
        for system, it in run["systems"].items()
    ]
    fill("llm.md", "speed", [["instructions", "system", "seconds", "times ours", "with start-up", "GB"], *rows])
    print(orjson.dumps(systems, option=orjson.OPT_INDENT_2).decode())


def _measure_one(system: str, model: str) -> None:
    peer = _transformers if system == PEERS[0] else _llama_cpp
    figures = time_ours(model) if system == OURS else time_peer(peer(model))
    print(orjson.dumps(figures | {"megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10}).decode())


if __name__ == "__main__":
    _measure_one(*sys.argv[1:]) if sys.argv[1] in (OURS, *PEERS) else main(*sys.argv[1:])
