"""The `bank` commands that only a stored bank has."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaokao_qa.cli.options import DatabaseUrl, Force, Json
from gaokao_qa.cli.terminal import complain, say, say_json, say_table
from gaokao_qa.common.outputs import Output
from gaokao_qa.errors import InputError

if TYPE_CHECKING:
    from gaokao_qa.bank import Bank, Change

app = typer.Typer()


@contextmanager
def stored_bank(database: str | None, *, create: bool = True) -> Iterator["Bank"]:
    """The bank that `--database` names. One that is to be copied is not created: it would replace a full copy."""
    from gaokao_qa.bank import Bank
    from gaokao_qa.store import Database

    with Database(database, create=create) as opened:
        yield Bank(opened)


def say_change(change: "Change", done: str) -> None:
    """Say what was done, and how to take it back."""
    noun = "question" if change.questions == 1 else "questions"
    say(f"{done} {change.questions:,} {noun}. `gaokao-qa bank undo {change.id}` takes that back.", err=True)


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Questions in any format.")],
    preview: Annotated[bool, typer.Option("--preview", help="Only say what would be added.")] = False,
    skip_unread: Annotated[bool, typer.Option("--skip-unread", help="Import even if some cannot be read.")] = False,
    keep_copies: Annotated[bool, typer.Option("--keep-copies", help="Also add what the bank already has.")] = False,
    database: DatabaseUrl = None,
) -> None:
    """Add a file's questions to your stored bank. All are added, or none.

    \b
    Example:
      gaokao-qa bank import examples/bank.csv
    """
    from gaokao_qa.bank import Finder
    from gaokao_qa.questions import read_file

    reading = read_file(file, need_options=False)
    for error in reading.errors:
        complain(error)
    with stored_bank(database) as bank:
        incoming = Finder(bank).preview(reading.questions)
        for it in incoming:
            if it.like:
                relation = "a copy of" if it.is_copy else "has another key than" if it.keys_differ else "much like"
                say(f"{it.question.id}: {relation} {it.like.id} of the {'bank' if it.is_in_bank else 'file'}")
        new = [it.question for it in incoming if keep_copies or not it.is_copy]
        say(f"{len(new):,} to add, {len(incoming) - len(new):,} copies left out, {len(reading.losses):,} not read")
        if reading.losses and not (skip_unread or preview):
            raise InputError(f"{file}: nothing was imported; mend it, or pass --skip-unread to import the rest")
        if new and not preview:
            say_change(bank.add(new, file.name)[0], "Added")


@app.command()
def find(
    words: Annotated[str, typer.Argument(metavar="WORDS", help="Each must occur.")] = "",
    lesson: Annotated[list[str] | None, typer.Option(metavar="ID", help="A lesson, such as h1.3.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="How many to show.")] = 20,
    database: DatabaseUrl = None,
    as_json: Json = False,
) -> None:
    """List the stored bank's questions, newest first.

    \b
    Example:
      gaokao-qa bank find "秦 郡县"
    """
    from gaokao_qa.bank import Filter, Finder, reports
    from gaokao_qa.questions import to_record

    with stored_bank(database) as bank:
        questions, total = Finder(bank).browse(Filter(words, lesson=lesson or ()), limit=limit)
    if as_json:
        for question in questions:
            say_json(to_record(question))
    elif questions:
        records = [{"id": it.id, "lesson": it.lesson or "", "stem": it.stem} for it in questions]
        say_table(reports.as_table(records), is_cut_to_fit=True)
    say(f"{len(questions):,} of {total:,} questions", err=True)


@app.command()
def delete(ids: Annotated[list[int], typer.Argument(metavar="ID...")], database: DatabaseUrl = None) -> None:
    """Take questions out of the stored bank.

    \b
    Example:
      gaokao-qa bank delete 7 12
    """
    with stored_bank(database) as bank:
        say_change(bank.delete(ids), "Deleted")


@app.command()
def history(database: DatabaseUrl = None, as_json: Json = False) -> None:
    """List the latest changes to the stored bank.

    \b
    Example:
      gaokao-qa bank history
    """
    with stored_bank(database) as bank:
        changes = bank.history()
    if as_json:
        for change in changes:
            say_json(change._asdict())
    elif changes:
        say_table([list(changes[0]._fields), *(list(map(str, change)) for change in changes)])


@app.command()
def undo(change: Annotated[int, typer.Argument(metavar="CHANGE")], database: DatabaseUrl = None) -> None:
    """Take back a change that `history` lists.

    \b
    Example:
      gaokao-qa bank undo 3
    """
    with stored_bank(database) as bank:
        say_change(bank.undo(change), "Put back")


@app.command()
def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write; its name gives the format.")],
    force: Force = False,
    database: DatabaseUrl = None,
) -> None:
    """Write the stored bank as a file that reads back equal.

    \b
    Example:
      gaokao-qa bank export bank.xlsx
    """
    from gaokao_qa.bank.exporting import EXPORT_SUFFIXES, bank_bytes, check_suffix

    suffix = check_suffix(file, EXPORT_SUFFIXES)
    with stored_bank(database, create=False) as bank:
        questions = bank.questions()
        Output(file, "bank export", [bank.database.file], force).write(bank_bytes(questions, suffix))
    say(f"Wrote {len(questions):,} questions to {file}.", err=True)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE")], force: Force = False, database: DatabaseUrl = None
) -> None:
    """Write the bank, its history and exams to one file.

    \b
    Example:
      gaokao-qa bank backup bank-2027.sqlite
    """
    from gaokao_qa.store import back_up

    with stored_bank(database, create=False) as bank:
        output = Output(file, "bank backup", [bank.database.file], force, is_private=True).check()
        output.write(back_up(bank.database))
    say(f"Wrote {file}.", err=True)


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE")], database: DatabaseUrl = None) -> None:
    """Replace the stored bank and exams by a backup. What was there is kept in a file, even if it is damaged.

    \b
    Example:
      gaokao-qa bank restore bank-2027.sqlite
    """
    from gaokao_qa import store

    before = store.restore_to(database, file.read_bytes(), str(file))
    say(f"Restored {file}. What was there before is in {before}.", err=True)
