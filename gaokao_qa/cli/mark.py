"""The `mark` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaokao_qa.cli import options
from gaokao_qa.cli.terminal import complain, say, say_json, say_table
from gaokao_qa.common.outputs import Output
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.exam.analysis import Analysis
    from gaokao_qa.questions import Reading


def mark(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="The questions with their keys, in any format.")],
    responses: Annotated[str, typer.Argument(metavar="RESPONSES", help="A sheet with a row for each student.")],
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a page and a workbook, in Chinese.")] = None,
    force: options.Force = False,
    index: options.IndexFolder = None,
    as_json: options.Json = False,
) -> None:
    """Mark a class's responses, and analyse the paper.

    \b
    Example:
      gaokao-qa mark examples/paper.txt examples/responses.csv --report marked
    """
    from gaokao_qa.common.files import read_bytes
    from gaokao_qa.exam.analysis import analyse_scripts
    from gaokao_qa.exam.sheet import read_sheet
    from gaokao_qa.questions import read_file

    output = Output(report, "mark", [paper, responses], force, is_private=True) if report else None
    if output:
        from gaokao_qa.exam.report import FILES

        output.check_folder(FILES)
    reading = read_file(paper, need_options=False)
    places = _markable(reading, paper)
    sheet = read_sheet(read_bytes(responses), responses, reading.questions)
    questions = [reading.questions[place] for place in places]
    scripts = [script.only(places) for script in sheet.scripts]
    analysis = analyse_scripts(questions, scripts, list(options.open_engine(index).answer_all(questions)))
    if as_json:
        say_json(analysis.to_json())
    else:
        _show(analysis)
    if sheet.absent:
        say(f"Absent, and left out: {', '.join(sheet.absent)}", err=True)
    if output:
        from gaokao_qa.exam.report import report_files

        output.write_folder(report_files(analysis, reading.title or Path(paper).stem))
        say(f"report: {output.path / 'report.html'}", err=True)
    for error in (*reading.errors, *sheet.errors):
        complain(error)
    if unmarked := [str(it.id) for place, it in enumerate(reading.questions) if place not in places]:
        say(f"Question {', '.join(unmarked)} counts for nobody, until its key is mended.", err=True)
    if reading.errors or sheet.errors:
        raise typer.Exit(1)


def _markable(reading: "Reading", paper: str) -> list[int]:
    """The places of the questions, less those whose key could not be read."""
    if reading.losses:  # a missing question would shift every later answer
        raise InputError.listing(reading.errors)
    readable = {place: it for place, it in enumerate(reading.questions) if "unread_key" not in it.extra or it.answer}
    if unkeyed := [str(it.id) for it in readable.values() if it.options and not it.answer]:
        missing = InputError(f"{paper}: no key for question {', '.join(unkeyed[:10])}; write 【答案】C under each")
        raise InputError.listing([*reading.errors, missing])
    if not readable:
        raise InputError.listing(reading.errors)
    return list(readable)


def _show(analysis: "Analysis") -> None:
    def shown(value: float | None, style: str) -> str:
        return "-" if value is None else format(value, style)

    students = ([str(it.rank), it.id, it.name, f"{it.score:g}"] for it in analysis.students)
    say_table([["rank", "id", "name", "score"], *students], f"Out of {analysis.full_marks:g}")
    items = [["question", "correct", "points earned", "discrimination"]]
    for it in analysis.items:
        rates = [shown(rate, ".0%") for rate in (it.shown_correct_rate, it.score_rate)]
        items.append([str(it.id), *rates, shown(it.discrimination, ".2f")])
    say_table(items, f"KR-20: {shown(analysis.reliability, '.2f')}")
    for it in analysis.items:
        if it.suspect_key:
            opinion = (
                f"; the engine chooses {it.engine_answer} ({it.engine_confidence:.0%})" if it.engine_answer else ""
            )
            say(
                f"Question {it.id}: the key is {it.key}, but strong students chose {it.suspect_key}{opinion}.", fg="red"
            )
        if it.unmarked:
            say(f"Question {it.id}: {it.unmarked} answers need marking by hand; put their points in the sheet.")
