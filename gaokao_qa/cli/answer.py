"""The `answer` command."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.readers import reader_or_default
from gaokao_qa.cli.terminal import exit_if_failed, say, say_json, with_progress

if TYPE_CHECKING:
    from gaokao_qa.answer import Answer, Evidence
    from gaokao_qa.questions import Question

_WORTH_A_BAR = 50  # questions
_STATUS_NOTES = {
    "no_evidence": "No evidence bears out this choice, so it is a guess.",
    "needs_figure": "The question needs a figure that is not in the text, so this is a guess.",
}


def answer(
    files: options.Files,
    index: options.IndexFolder = None,
    method: options.MethodName = "best",
    reader: options.ReaderName = None,
    llm_url: options.LLMUrl = None,
    llm_model: options.LLMModel = None,
    model: options.Model = None,
    retriever: options.RetrieverName = None,
    explain: Annotated[bool, typer.Option("--explain", help="Trace each stage.")] = False,
    for_key: Annotated[bool, typer.Option("--explain-key", help="Write the 解析 for the paper's own key.")] = False,
    prose: options.Prose = False,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Answer multiple-choice questions, with evidence.

    \b
    Examples:
      gaokao-qa answer examples/question.json
      gaokao-qa answer paper.docx --json
      gaokao-qa answer bank.xlsx --method paper --explain
    """
    from gaokao_qa.explain.conclusion import explain_key

    with options.questions_in(files) as questions:
        engine = options.open_engine(index, model, retriever)
        second = reader_or_default(reader, llm_url, llm_model, prose, method)
        answers = engine.answer_all(questions, method, reader=second, explain=explain, workers=workers)
        if (second or len(questions) > _WORTH_A_BAR) and not sys.stdout.isatty():  # else the answers show progress
            answers = with_progress(answers, len(questions))

        def printed(question: "Question", found: "Answer") -> "Answer":
            if for_key:
                found = explain_key(question, found)
            if as_json:
                say_json(found.to_json())
            else:
                show(question, found)
            return found

        exit_if_failed(printed(*pair) for pair in zip(questions, answers, strict=True))


def show(question: "Question", answer: "Answer") -> None:
    """Print a question with its answer."""
    say(f"[{question.id}] {question.stem}", bold=True)
    for label, text in question.options.items():
        is_chosen = label in (answer.answer or "")
        score = f"{answer.scores[label]:4.0%}" if answer.scores else "    "
        say(f"{'>' if is_chosen else ' '} {score}  {label}. {text}", fg="green" if is_chosen else None)
    used = {"subject": answer.subject, "method": answer.method, "index": answer.index}
    about = ", ".join(f"{name}: {value}" for name, value in used.items() if value)
    say(f"Answer: {answer.answer or f'none ({answer.status})'}  ({about})")
    for note in _notes(answer):
        say(note, fg="yellow")
    if answer.explanation and answer.kind != "math":
        say(answer.explanation)
    if analysis := answer.analysis:
        if analysis.knowledge_point:
            say(f"考点：{analysis.knowledge_point}")
        say("解析：" if analysis.answer == answer.answer else f"解析（按原答案 {analysis.answer}）：")
        for line in analysis.lines():
            say(f"  {line}")
    for number, evidence in enumerate(answer.evidence, 1):
        show_evidence(f"[{number}]", evidence, f"{evidence.stance} {', '.join(evidence.about)}".strip() + ": ")
    for stage, result in answer.trace.items():
        say(f"-- {stage}: {_flat(result)}", dim=True)
    say()


def show_evidence(label: str, evidence: "Evidence", bearing: str = "") -> None:
    """Print a text, then its credit."""
    say(f"  {label} {bearing}{' '.join(evidence.text.split())}")
    credits = filter(None, [evidence.title, evidence.source, evidence.url, evidence.licence])
    say(f"  {' ' * len(label)} {' | '.join(credits)}", dim=True)


def _notes(answer: "Answer") -> Iterator[str]:
    if answer.status in _STATUS_NOTES and not answer.is_borne_out_by_key:
        yield _STATUS_NOTES[answer.status]
    if answer.is_unsure:
        yield "Low confidence: this is more likely wrong than right."
    if answer.decided_by == "wording":
        yield "The options' wording decided this, not the evidence."
    if answer.kind == "negative":
        yield "The question asks for the false option."


def _flat(result: Any) -> str:
    if isinstance(result, dict):
        nested = any(isinstance(value, list | dict) for value in result.values())
        return "".join(
            f"\n     {name}: {_flat(value)}" if nested else f"{name} {value}; " for name, value in result.items()
        )
    return ", ".join(map(str, result)) if isinstance(result, list) else str(result)
