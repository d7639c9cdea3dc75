"""`python -m eval.harness [LM_EVAL]` runs lm-evaluation-harness against `serve`, and compares it with `eval`.

LM_EVAL is the harness's program, from `pip install 'lm-eval[api]'`. The tasks are local files of the development
questions, laid out as the harness's own CMMLU and C-Eval, AGIEval, and Chinese MMLU-ProX tasks lay theirs out.
"""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from eval import data
from gaokao_qa import Engine, Question
from gaokao_qa.evaluation import evaluate

_BY_LIKELIHOOD = {"output_type": "multiple_choice", "doc_to_choice": "choices", "metric_list": [{"metric": "acc"}]}
_BY_TEXT = {
    "output_type": "generate_until",
    "description": '以下是关于历史的选择题。请逐步思考，然后以"答案是 (X)"结束您的回答，其中X是正确的选项字母。\n',
    "generation_kwargs": {"until": ["Q:", "问题："], "max_gen_toks": 1024},
    "filter_list": [
        {
            "name": "none",
            "filter": [{"function": "regex", "regex_pattern": r"答案是 \(?([A-J])\)?"}, {"function": "take_first"}],
        }
    ],
    "metric_list": [{"metric": "exact_match"}],
}
TASKS: dict[str, dict[str, Any]] = {"cmmlu": _BY_LIKELIHOOD, "agieval": _BY_LIKELIHOOD, "prox": _BY_TEXT}


def _record(task: str, question: Question) -> dict[str, Any]:
    lines = "".join(f"{label}. {text}\n" for label, text in question.options.items())
    if task == "prox":
        return {"text": f"问题：\n{question.stem}\n选项：\n{lines}答案：让我们一步一步地思考。", "key": question.answer}
    if task == "cmmlu":
        return {"text": f"{question.stem}\n{lines}答案：", "choices": [*question.options], "key": question.key_place}
    choices = [f"({label}){text}" for label, text in question.options.items()]
    text = f"问题：{question.stem} 选项：{' '.join(choices)}\n答案：从A到D, 我们应选择"
    return {"text": text, "choices": choices, "key": question.key_place}


def _write_tasks(folder: Path, questions: list[Question]) -> None:
    for task, settings in TASKS.items():
        file = folder / f"{task}.jsonl"
        file.write_text("".join(json.dumps(_record(task, question)) + "\n" for question in questions), "utf-8")
        source = {"dataset_path": "json", "dataset_kwargs": {"data_files": {"test": str(file)}}, "test_split": "test"}
        fields = {"task": f"local_{task}", "doc_to_text": "text", "doc_to_target": "key"}
        (folder / f"{task}.yaml").write_text(json.dumps(source | fields | settings), "utf-8")  # JSON is YAML


def _run_harness(program: str, folder: Path, url: str) -> dict[str, Any]:
    model = f"model=gaokao-qa,base_url={url}v1/completions,tokenizer_backend=remote,max_length=8192"
    tasks = ",".join(f"local_{task}" for task in TASKS)
    options = ["--model", "local-completions", "--model_args", model, "--tasks", tasks, "--batch_size", "32"]
    paths = ["--include_path", str(folder), "--output_path", str(folder / "out")]
    subprocess.run([program, *options, *paths], check=True, env=os.environ | {"HF_DATASETS_OFFLINE": "1"})
    report: dict[str, Any] = json.loads(next(folder.glob("out/**/results*.json")).read_text("utf-8"))
    return report


def main() -> None:
    """Write results/harness.json. A prompt has no field for the subject, so `eval` is given none either."""
    questions = [replace(question, subject=None) for question in data.development()]
    own = evaluate(Engine.open("starter"), questions).figures["methods"]["best"]["accuracy"]
    serve = [sys.executable, "-m", "gaokao_qa", "serve", "--index", "starter", "--port", "0", "--reader", "none"]
    with TemporaryDirectory() as folder, subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr or () if (found := re.search(r"http://\S+?/", line)))
            _write_tasks(Path(folder), questions)
            report = _run_harness(sys.argv[1] if sys.argv[1:] else "lm_eval", Path(folder), url)
        finally:
            server.terminate()
    scored = {task: it.get("acc,none", it.get("exact_match,none")) for task, it in report["results"].items()}
    results = {"questions": len(questions), "lm_eval": report.get("lm_eval_version"), "eval": own}
    data.save("harness", results | {task: round(accuracy, 4) for task, accuracy in scored.items()})


if __name__ == "__main__":
    main()
