"""The `bank` commands."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaokao_qa.cli import stored
from gaokao_qa.cli.options import DatabaseUrl, Force, IndexFolder, Json, reading_of
from gaokao_qa.cli.terminal import say, say_json, say_table
from gaokao_qa.common.outputs import Output
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.questions import Question

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Keep, search and label a bank, and draw papers.")
app.add_typer(stored.app)
Bank = Annotated[Path, typer.Argument(metavar="BANK", help='A file of questions, or "stored" for your stored bank.')]
Save = Annotated[bool, typer.Option("--save", help="Put the results in the stored bank; `undo` takes them back.")]
STORED = "stored"
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a copy of the bank with the results filled in.")]


class _Source:
    """What BANK and `--database` name: the stored bank, or a file."""

    def __init__(self, path: Path, database: str | None, save: bool = False) -> None:
        self.path, self.database = path, database
        self.is_stored = str(path) == STORED and bool(database or not path.is_file())
        if database and not self.is_stored:
            raise InputError(f"--database goes with the stored bank; write {STORED} in place of {path}")
        if save and not self.is_stored:
            raise InputError(f"--save is for the stored bank; a file such as {path} is never changed, so use --out")

    def copy_to(self, out: Path | None, command: str, force: bool) -> Output | None:
        """Where `fill` is to write. It is refused now, before the work is done, if it may not be written."""
        if not out:
            return None
        from gaokao_qa.bank.fill import copy_output

        return copy_output(self.path, Output(out, command, force=force))

    @contextmanager
    def questions(self, whole_for: Path | None = None) -> Iterator[list["Question"]]:
        """`whole_for` is a file that is to take the bank's place, and so may lack no record."""
        if self.is_stored:
            with stored.stored_bank(self.database) as held:
                questions = held.questions()
            if not questions:
                raise InputError("the stored bank is empty; fill it with `gaokao-qa bank import FILE`")
            yield questions
            return
        with reading_of([str(self.path)], need_options=False) as reading:
            if whole_for and reading.unread:
                raise InputError(
                    f"{whole_for}: not written, as it would lack the records that could not be read; "
                    "mend them, or mark the copies with --out"
                )
            yield reading.questions

    def fill(self, questions: Sequence["Question"], fills: Sequence[dict[str, Any]], copy: Output | None) -> None:
        """Write a copy with these cells filled in, if one is wanted."""
        if not copy:
            return
        from gaokao_qa.bank import write_filled
        from gaokao_qa.bank.exporting import bank_bytes

        advice = ""
        if self.is_stored:
            copy.write(bank_bytes(questions, copy.path.suffix.lower(), fills))
        elif write_filled(self.path, fills, copy):
            advice = "; save it once in Excel or WPS, so that its formulas have values"
        say(f"{sum(map(bool, fills)):,} questions filled in: {copy.path}{advice}", err=True)

    def save(self, questions: Sequence["Question"], edits: Sequence[dict[str, Any]], label: str) -> None:
        """Set these fields of the stored questions, as one change."""
        with stored.stored_bank(self.database) as held:
            by_id = {int(question.id): edit for question, edit in zip(questions, edits, strict=True) if edit}
            stored.say_change(held.edit(by_id, label), "Filled in")


@app.command()
def similar(
    bank: Bank,
    query: Annotated[str, typer.Argument(metavar="ID|TEXT", help="A question of the bank, or any other.")],
    top: Annotated[int, typer.Option(min=1, help="How many to show.")] = 5,
    index: IndexFolder = None,
    database: DatabaseUrl = None,
    as_json: Json = False,
) -> None:
    """Find the questions most like one, and show why.

    \b
    Examples:
      gaokao-qa bank similar bank.xlsx H01
      gaokao-qa bank similar bank.xlsx "一堆煤有60吨，用去25%，还剩多少吨？" --top 10
    """
    from gaokao_qa.bank import Finder, Similarity, reports
    from gaokao_qa.index.locate import open_index
    from gaokao_qa.questions import question_from

    source = _Source(bank, database)
    if source.is_stored:
        with stored.stored_bank(database) as held:
            wanted = int(query) if query.isdecimal() else question_from(query, need_options=False)
            found = Finder(held, open_index(index)).similar(wanted, top)
        _show([reports.match_record(match, question) for question, match in found], as_json, "nothing similar")
        return
    with source.questions() as questions:
        named = [question for question in questions if str(question.id) == query]
        if len(named) > 1 or (not named and query.isascii() and " " not in query):
            raise InputError(f"{bank}: {len(named)} questions have the id {query!r}; give the question's text")
        asked = named[0] if named else question_from(query, need_options=False)
        matches = Similarity(questions, open_index(index)).nearest(asked, top)
        _show([reports.match_record(match, questions[match.at]) for match in matches], as_json, "nothing similar")


@app.command()
def dedupe(
    bank: Bank,
    cleaned: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the bank without its copies.")] = None,
    threshold: Annotated[float, typer.Option(min=0.6, max=1, help="The least overlap of wording.")] = 0.8,
    out: Out = None,
    save: Save = False,
    force: Force = False,
    database: DatabaseUrl = None,
    as_json: Json = False,
) -> None:
    """Find duplicates, variants and conflicting keys. Only --save deletes any.

    \b
    Example:
      gaokao-qa bank dedupe bank.xlsx --out marked.xlsx
    """
    from gaokao_qa.bank import find_duplicates, reports, store
    from gaokao_qa.bank.duplicates import copy_groups
    from gaokao_qa.bank.exporting import bank_bytes, check_suffix

    if cleaned and out and cleaned.resolve() == out.resolve():
        raise InputError(f"{cleaned}: give --cleaned and --out different names")
    source = _Source(bank, database, save)
    copy = source.copy_to(out, "bank dedupe", force)
    clean = Output(cleaned, "bank dedupe --cleaned", [bank], force).check() if cleaned else None
    suffix = check_suffix(cleaned) if cleaned else ""
    with source.questions(whole_for=cleaned) as questions:
        pairs = find_duplicates(questions, threshold)
        source.fill(questions, reports.duplicate_fills(pairs, questions), copy)
        _show([reports.duplicate_record(pair, questions) for pair in pairs], as_json, "no duplicates", out)
        groups = copy_groups(questions, pairs)
        if clean:
            kept = store.cleaned(questions, groups)
            clean.write(bank_bytes(kept, suffix))
            say(f"{len(questions) - len(kept):,} copies left out: {cleaned}", err=True)
        if save:
            with stored.stored_bank(database) as held:
                stored.say_change(held.merge([int(questions[at].id) for at in group] for group in groups), "Merged")


@app.command()
def classify(
    bank: Bank,
    report: Annotated[bool, typer.Option("--report", help="Instead, test on 30% of the labelled questions.")] = False,
    out: Out = None,
    save: Save = False,
    force: Force = False,
    database: DatabaseUrl = None,
    as_json: Json = False,
) -> None:
    """Fill in subject, lesson, topic and knowledge points. The last two are learned from questions that have them.

    \b
    Examples:
      gaokao-qa bank classify bank.xlsx --out labelled.xlsx
      gaokao-qa bank classify bank.xlsx --report
    """
    from gaokao_qa.bank import guess_labels, measure_labels, reports
    from gaokao_qa.bank.classify import as_edits

    if report and (out or save):
        raise InputError("--report fills nothing in; leave out either it, or --out and --save")
    source = _Source(bank, database, save)
    copy = source.copy_to(out, "bank classify", force)
    with source.questions() as questions:
        if not report:
            guesses = guess_labels(questions, workers=None)
            source.fill(questions, list(map(reports.guess_fills, guesses)), copy)
            records = [reports.guess_record(*pair) for pair in zip(guesses, questions, strict=True) if pair[0]]
            _show(records if as_json else list(map(_brief, records)), as_json, "nothing to fill in", out)
            if save:
                source.save(questions, list(map(as_edits, guesses)), "classify")
        elif as_json:
            say_json(measure_labels(questions))
        else:
            for field, figures in measure_labels(questions).items():
                say_table(reports.measure_table(field, figures), f"{figures['tested']} held-out questions")


@app.command()
def difficulty(
    bank: Bank,
    label: Annotated[str | None, typer.Option(help="What to learn from: difficulty, grade or correct_rate.")] = None,
    out: Out = None,
    save: Save = False,
    force: Force = False,
    database: DatabaseUrl = None,
    as_json: Json = False,
) -> None:
    """Estimate each question's difficulty, with reasons. It runs from 0 (easy) to 1 (hard).

    \b
    Example:
      gaokao-qa bank difficulty bank.xlsx --out rated.xlsx
    """
    from gaokao_qa.bank import estimate_difficulty, reports

    source = _Source(bank, database, save)
    copy = source.copy_to(out, "bank difficulty", force)
    with source.questions() as questions:
        label, estimates = estimate_difficulty(questions, label)
        say(f"learned from: {label}", err=True)
        source.fill(questions, list(map(reports.estimate_fills, estimates)), copy)
        _show(list(map(reports.estimate_record, estimates, questions)), as_json, out=out)
        if save:
            extras = (it.extra | reports.estimate_fills(own) for it, own in zip(questions, estimates, strict=True))
            source.save(questions, [{"extra": extra} for extra in extras], "difficulty")


@app.command()
def assemble(
    bank: Bank,
    blueprint: Annotated[Path, typer.Argument(metavar="BLUEPRINT", help="A TOML file of what each paper holds.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write each paper and its key as .docx.")] = None,
    force: Force = False,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other papers.")] = 0,
    database: DatabaseUrl = None,
    as_json: Json = False,
) -> None:
    """Draw parallel papers that meet a blueprint. They share no near-duplicates.

    \b
    Example:
      gaokao-qa bank assemble bank.xlsx blueprint.toml --out papers --seed 2
    """
    from gaokao_qa.bank import assemble_papers, read_blueprint, reports, write_papers

    plan = read_blueprint(blueprint)
    with _Source(bank, database).questions() as questions:
        papers = assemble_papers(questions, plan, seed)
        files = write_papers(papers, plan, Output(out, "bank assemble", [bank, blueprint], force)) if out else {}
        for paper in papers:
            if as_json:
                say_json(reports.paper_record(paper, files.get(paper.letter, ())))
            else:
                say("\n  ".join(reports.paper_lines(paper, files.get(paper.letter, ()))))


def _show(records: Sequence[dict[str, Any]], as_json: bool, none: str = "", out: Path | None = None) -> None:
    """Print results, unless they went to `out`. `none` is what to say if there are none."""
    from gaokao_qa.bank.reports import as_table

    if not records:
        say(none, err=True)
    elif as_json:
        for record in records:
            say_json(record)
    elif not out:
        say_table(as_table(records), is_cut_to_fit=True)


def _brief(record: dict[str, Any]) -> dict[str, Any]:
    """A record of guessed labels in few enough columns for a terminal. A ? follows each doubtful guess."""

    def guess(field: str, text: str) -> str:
        return f"{text}?" if record["margins"][field] < 0 else text

    lesson = f"{guess('lesson', record['lesson'])} {record['lesson_title']}" if "lesson" in record else ""
    labels = [guess(field, record[field]) for field in ("subject", "topic") if field in record]
    labels += [guess("knowledge_points", point) for point in record.get("knowledge_points", ())]
    return {"id": record["id"], "lesson": lesson, "labels": labels, "stem": record["stem"]}
