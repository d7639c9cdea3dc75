"""The `check` and `export` commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.answer import show
from gaokao_qa.cli.readers import reader_or_default
from gaokao_qa.cli.terminal import exit_if_failed, say, say_json, with_progress
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.engine import Engine
    from gaokao_qa.explain.keycheck import Checked
    from gaokao_qa.plugins import Reader
    from gaokao_qa.questions import Question


def check(
    files: options.Files,
    index: options.IndexFolder = None,
    reader: options.ReaderName = None,
    llm_url: options.LLMUrl = None,
    llm_model: options.LLMModel = None,
    model: options.Model = None,
    retriever: options.RetrieverName = None,
    as_json: options.Json = False,
) -> None:
    """List the keys that are worth a second look. The most doubtful come first.

    \b
    Examples:
      gaokao-qa check examples/paper.txt
      gaokao-qa check bank.xlsx --json
    """
    with options.reading_of(files) as reading:
        if not any(question.answer for question in reading.questions):
            raise InputError("no question has a key to check; write 【答案】C under each, or give an answer column")
        engine = options.open_engine(index, model, retriever)
        paper = _answered(reading.questions, engine, "best", reader_or_default(reader, llm_url, llm_model))
        if as_json:
            for item in paper:
                say_json(item.to_json())
        else:
            _report(paper)
        exit_if_failed(item.answer for item in paper)


def export(
    files: options.Files,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .docx, .xlsx or .html file.")],
    student: Annotated[bool, typer.Option("--student", help="The students' version, without any verdict.")] = False,
    index: options.IndexFolder = None,
    force: options.Force = False,
    method: options.MethodName = "best",
    prose: options.Prose = False,
    reader: options.ReaderName = None,
    llm_url: options.LLMUrl = None,
    llm_model: options.LLMModel = None,
    model: options.Model = None,
    retriever: options.RetrieverName = None,
) -> None:
    """Write a paper with its answers, 解析 and key check, in Chinese.

    \b
    Examples:
      gaokao-qa export examples/paper.txt -o answered.docx
      gaokao-qa export examples/paper.txt -o handout.docx --student
    """
    from gaokao_qa.common.outputs import Output
    from gaokao_qa.export.answered import FORMATS
    from gaokao_qa.export.edition import Edition

    if not (chosen := FORMATS.get(output.suffix.lower()[1:])):
        raise InputError(f"{output}: the name must end in .docx, .xlsx or .html")
    target = Output(output, "export", files, force).check()
    with options.reading_of(files) as reading:
        engine = options.open_engine(index, model, retriever)
        second = reader_or_default(reader, llm_url, llm_model, prose, method)
        paper = _answered(reading.questions, engine, method, second)
        edition = Edition(reading.title or output.stem, paper, reading.errors, reading.skipped, student)
        target.write(chosen.write(edition))
        if student and (unkeyed := sum(not item.question.answer for item in paper)):
            say(f"{unkeyed:,} questions have no key, so the students' version gives no answer to them.", err=True)
        say(f"Wrote {len(paper):,} questions to {output} (index: {paper[0].answer.index}).", err=True)
        exit_if_failed(item.answer for item in paper)


def _answered(
    questions: Sequence["Question"], engine: "Engine", method: str, reader: "Reader | None"
) -> list["Checked"]:
    from gaokao_qa.explain.keycheck import pair

    answers = engine.answer_all(questions, method, reader=reader, workers=None)
    return pair(questions, with_progress(answers, len(questions)) if reader else answers)


def _report(paper: Sequence["Checked"]) -> None:
    from gaokao_qa.explain.keycheck import measured, tally

    flagged = [item for item in paper if item.verdict == "flagged"]
    for item in sorted(flagged, key=lambda item: item.answer.scores[item.question.answer or ""]):
        say(f"Worth a second look: the key is {item.question.answer}.", fg="red", bold=True)
        show(item.question, item.answer)
    counts, figures = tally(paper), measured(paper[0].answer.method)
    say(
        f"{len(paper):,} questions: {counts['flagged']} flagged, {counts['agrees']} agree, {counts['differs']} differ "
        f"too weakly to flag, {counts['unchecked']} could not be checked, {counts['no_key']} have no key "
        f"(index: {paper[0].answer.index})."
    )
    say(
        "Most flags are false alarms, and a key that is not flagged may still be wrong. "
        f"With {figures.planted_rate:.0%} wrong keys planted in {figures.questions} history questions, "
        f"{figures.recall:.0%} of the wrong keys and {figures.false_alarm_rate:.1%} of the right ones were flagged, "
        f"so {figures.precision:.0%} of flags were real "
        f"(index: {figures.index}, default ranker, reader: {figures.reader}).",
        dim=True,
    )
