"""The commands, on the example bank and on copies of it as teachers keep them."""

import csv
import json
from pathlib import Path

import docx
import openpyxl
import pytest
from rich.cells import cell_len
from typer.testing import CliRunner

from gaokao_qa.cli.bank import app
from gaokao_qa.questions import read_questions

EXAMPLES = Path(__file__).parents[2] / "examples"
BANK = EXAMPLES / "bank.csv"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def records(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.exception
    return list(map(json.loads, result.stdout.splitlines()))


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_similar_by_id_or_text():
    assert records("similar", BANK, "H01", "--index", "starter")[0]["id"] == "H08"
    assert (
        "M05"
        in run("similar", BANK, "两船相向而行，相距90千米，几小时后相遇？", "--top", 1, "--index", "starter").stdout
    )
    assert "0 questions have the id" in str(run("similar", BANK, "H99").exception)


@pytest.mark.parametrize("command", [["classify"], ["difficulty"], ["dedupe"], ["similar", "M01"]])
def test_a_table_fits_the_terminal(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    lines = run(command[0], BANK, *command[1:]).stdout.splitlines()
    assert len(lines) > 3 and max(map(cell_len, lines)) <= 100


def test_report():
    assert records("classify", BANK, "--report")[0]["subject"]["tested"] == 7
    assert "F1" in run("classify", BANK, "--report").stdout


def test_a_csv_keeps_its_rows_even_a_bad_one(tmp_path):
    source, out = tmp_path / "bank.csv", tmp_path / "out.csv"
    source.write_text("期中题库\n" + BANK.read_text("utf-8").replace("郡县制,", ",", 1) + "合计,26\n", "gb18030")
    result = run("dedupe", source, "--out", out)
    assert result.exit_code == 1
    assert "bank.csv:3" in result.stderr
    before, after = list(csv.reader(source.read_text("gb18030").splitlines())), rows_of(out)
    assert [new[: len(old)] for old, new in zip(before, after, strict=True)] == before
    assert {row[0]: row[14:] for row in after if row[14:]} == {
        "编号": ["相似组", "查重"],
        "M01": ["1", "保留"],
        "M02": ["1", "变式"],
    }


def test_a_workbook_keeps_its_sheets_formulas_and_own_columns(tmp_path):
    book, (header, *rows) = openpyxl.Workbook(), rows_of(BANK)
    book.active["A1"] = "=1+1"
    for name, part in (("上", rows[:19]), ("下", rows[19:])):
        sheet = book.create_sheet(name)
        for row in [["题库"], ["备注", *header], *(["自编", *row] for row in part)]:
            sheet.append([cell or None for cell in row])
    book.save(source := tmp_path / "bank.xlsx")
    out = tmp_path / "out.xlsx"
    assert [it["id"] for it in records("classify", source, "--out", out) if "topic" in it] == ["H19", "H20"]
    filled = openpyxl.load_workbook(out)
    for cell in (cell for sheet in book for row in sheet for cell in row if cell.value):
        assert filled[cell.parent.title][cell.coordinate].value == cell.value
    assert [filled["上"]["C21"].value, filled["上"]["L21"].value, filled["下"]["C3"].value] == [
        "历史",
        "古代史",
        "历史",
    ]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".jsonl"])
def test_estimates_read_back_beside_the_teachers_labels(tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    scores = [it["score"] for it in records("difficulty", BANK, "--out", out)]
    questions = read_questions(out, need_options=False)
    assert [float(question.extra["难度估计"]) for question in questions] == scores
    assert questions[0].difficulty == 0.1


def test_the_bank_is_never_overwritten(tmp_path):
    (source := tmp_path / "bank.csv").write_bytes(BANK.read_bytes())
    (link := tmp_path / "link.csv").hardlink_to(source)
    assert "is also an input" in str(run("classify", source, "--out", link).exception)
    assert source.read_bytes() == BANK.read_bytes()


def test_unreadable_json_records_are_not_silently_dropped(tmp_path):
    (source := tmp_path / "bank.jsonl").write_text('{"stem": "甲"}\n{"stem": \n', "utf-8")
    assert "not written" in str(run("dedupe", source, "--out", tmp_path / "out.jsonl").exception)


def test_papers_and_keys_match(tmp_path):
    bank = {question.id: question for question in read_questions(BANK, need_options=False)}
    for paper in records("assemble", BANK, EXAMPLES / "blueprint.toml", "--out", tmp_path):
        sheet, key = map(docx.Document, paper["files"])
        text, choices = "\n".join(it.text for it in sheet.paragraphs), [bank[name] for name in paper["sections"][0]]
        assert all(f"{number}．\t{it.stem[:9]}" in text for number, it in enumerate(choices, 1))
        assert "答案" not in text
        assert [cell.text for cell in key.tables[0].rows[1].cells[1:7]] == [it.answer for it in choices]
        assert [cell.text for cell in key.tables[1].rows[1].cells] == ["古代史", "20", "20", "■" * 20]
