"""The stored bank, on SQLite and on PostgreSQL."""

import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from typer.testing import CliRunner

from gaokao_qa import InputError, Question, read_questions
from gaokao_qa.bank import Bank, Filter, Finder, find_duplicates
from gaokao_qa.bank.duplicates import copy_groups
from gaokao_qa.cli import app
from gaokao_qa.exam import measurements  # noqa: F401  (it declares the exams' tables)
from gaokao_qa.questions.question import Picture
from gaokao_qa.store import Database, back_up, restore
from gaokao_qa.store.database import TABLES

EXAMPLES = Path(__file__).parents[2] / "examples"
QIN = Question("秦朝在地方上全面推行", {"A": "分封制", "B": "郡县制"}, answer="B", subject="history", lesson="h1.3")
MAP = Question(
    "读图[图]，100%_\\的\0是'; --",
    {"A": "甲", "B": "乙"},
    explanation="因为……",
    knowledge_points=("季风", "洋流"),
    difficulty=0.35,
    extra={"source": "2020 期中", "备注": {"n": [1, 2]}},
    pictures=(Picture(b"\x89PNG\0", "image/png"),),
)


@pytest.fixture
def bank(database):
    (bank := Bank(database)).add([QIN, MAP])
    return bank


def stems(bank):
    return [question.stem for question in bank.questions()]


def test_the_migrations_make_the_tables_that_the_code_expects(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), TABLES) == []


def test_questions_come_back_whole_after_reopening(bank, database_url):
    with Database(database_url) as again:
        assert Bank(again).questions() == [replace(QIN, id=1), replace(MAP, id=2)]
        assert Bank(again).picture(MAP.pictures[0].digest) == MAP.pictures[0]


def test_an_import_that_fails_leaves_nothing(bank):
    with pytest.raises(Exception, match=r"float|double|many"):
        bank.add([QIN] * 5001 + [replace(QIN, difficulty="many")])
    assert (len(bank.questions()), len(bank.history())) == (2, 1)


def test_each_change_is_undone_alone_and_ids_are_never_used_again(bank):
    imported, ids = bank.add([replace(QIN, stem="新题")], "新.docx")
    keyed, explained = bank.edit({1: {"answer": "A"}}), bank.edit({1: {"explanation": "后加的"}})
    deleted = bank.delete([2])
    assert (ids, stems(bank), explained.questions) == ([3], [QIN.stem, "新题"], 1)
    undone = bank.undo(imported.id)
    bank.undo(keyed.id)
    bank.undo(deleted.id)
    assert bank.questions() == [replace(QIN, id=1, explanation="后加的"), replace(MAP, id=2)]
    assert bank.add([QIN])[1] == [4]
    bank.undo(undone.id)
    assert bank.questions([3])[0].extra["source"] == "新.docx" and "新题" in stems(bank)
    for refused in (lambda: bank.undo(keyed.id), lambda: bank.delete([1, 10**30]), lambda: bank.edit({9: {}})):
        with pytest.raises(InputError):
            refused()
    assert len(bank.questions()) == 4


def test_merging_keeps_labels_but_no_key_for_other_letters(bank):
    turned = {"A": "乙", "B": "甲"}
    bank.add([replace(MAP, options=turned, answer="A", lesson="g1.1")])
    change = bank.merge([[2, 3]])
    assert bank.questions()[1:] == [replace(MAP, id=2, lesson="g1.1")]
    bank.undo(change.id)
    assert [question.lesson for question in bank.questions()] == ["h1.3", None, "g1.1"]


def test_writers_at_once_lose_nothing(bank):
    with ThreadPoolExecutor(4) as pool:
        edits = [{"answer": "A"}, {"topic": "秦"}, {"type": "单选"}, {"difficulty": 0.5}]
        list(pool.map(lambda edit: bank.edit({1: edit}), edits))
    assert bank.questions([1]) == [replace(QIN, id=1, answer="A", topic="秦", type="单选", difficulty=0.5)]


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        (Filter(), [2, 1]),
        (Filter("郡縣 秦"), [1]),
        (Filter("洋流"), [2]),
        (Filter("100%"), [2]),
        (Filter("秦 洋流"), []),
        (Filter(lesson=["h1.3", "h1.4"]), [1]),
        (Filter(lesson=[""]), [2]),
        (Filter(source=["' OR 1=1 --"]), []),
        (Filter(least_difficulty=0.3, most_difficulty=0.4), [2]),
        (Filter(deleted=True), []),
    ],
)
def test_browsing(bank, wanted, ids):
    found = Finder(bank).browse(wanted)
    assert ([question.id for question in found.questions], found.total) == (ids, len(ids))
    assert (
        Finder(bank).browse(wanted, offset=1, limit=1).total == Finder(bank).browse(wanted, limit=1).total == len(ids)
    )


def test_likeness_and_copies_in_a_bank_too_large_to_compare_whole(bank):
    draw, finder = random.Random(0), Finder(bank)
    noise = ["".join(chr(draw.randrange(0x4E00, 0x5600)) for _ in range(draw.randrange(10, 300))) for _ in range(900)]
    bank.add([Question(stem, {}) for stem in noise])
    assert finder.counts()["lesson"] == {"h1.3": 1, "": 901}
    assert finder.similar(Question("秦始皇在地方推行郡县制", {}))[0][0].id == 1
    turned = replace(QIN, stem=f"（2019·全国卷）{QIN.stem}（ ）", options={"A": "郡县制", "B": "分封制"}, answer="A")
    new = Question("全新的题", {})
    seen = [(it.like, it.is_copy, it.keys_differ) for it in finder.preview([turned, new, new])]
    assert seen == [(replace(QIN, id=1), True, False), (None, False, False), (new, True, False)]
    assert finder.preview([replace(QIN, answer="A")])[0][2:] == (True, False, True)
    bank.delete([1])
    assert finder.preview([turned])[0].like is None


@pytest.mark.parametrize(
    ("one", "other"), [("(1+2)×3等于", "1+2×3等于"), ("基因型为Aa的个体", "基因型为aa的个体"), ("读图[图]", "读图[图]")]
)
def test_questions_that_may_differ_are_no_copies(one, other):
    questions = [Question(stem, QIN.options, needs_figure="图" in stem) for stem in (one, other)]
    assert (pairs := find_duplicates(questions)) and copy_groups(questions, pairs) == []


@pytest.mark.parametrize(
    ("stem", "is_found"),
    [("太阳系的八大行星，与太阳最近的", True), ("距离太阳最远的行星是", False), ("有光环的是", False)],
)
def test_a_reworded_stem_with_the_same_options(stem, is_found):
    options = dict(zip("ABCD", ["水星", "金星", "土星", "海王星"], strict=True))
    pairs = find_duplicates([Question("距离太阳最近的行星是", options), Question(stem, options)])
    assert any(pair.is_reworded for pair in pairs) == is_found


def test_a_backup_restores_into_either_kind_and_spares_what_it_replaces(bank, tmp_path):
    deleted = bank.delete([1])
    backup = back_up(bank.database)
    bank.add([replace(QIN, stem="备份之后")])
    for broken in (b"", b"PK", backup[: len(backup) // 2], backup[:5000] + bytes(len(backup) - 5000)):
        with pytest.raises(InputError, match="not a whole backup"):
            restore(bank.database, broken)
    before = restore(bank.database, backup)
    bank.undo(deleted.id)
    assert bank.questions() == [replace(QIN, id=1), replace(MAP, id=2)] and bank.add([QIN])[1][0] > 3
    with Database(tmp_path / "other.sqlite") as other:
        restore(other, before.read_bytes())
        assert stems(Bank(other)) == [MAP.stem, "备份之后"]


def run_bank(*arguments):
    result = CliRunner().invoke(app, ["bank", *map(str, arguments)])
    return str(result.exception or result.stderr)


DAMAGE = {
    "header": lambda data: bytes(100) + data[100:],
    "cut short": lambda data: data[: len(data) // 2],
    "garbled text": lambda data: data.replace("郡县制".encode(), b"\xff" * 9),
    "garbled schema": lambda data: data.replace(b"CREATE TABLE notes", b"CREATE T\xffBLE notes"),
    "one page": lambda data: data.replace(page_with(data, "郡县制"), bytes(4096)),
}


def page_with(data, text):
    start = data.index(text.encode()) // 4096 * 4096
    return data[start : start + 4096]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_bank_is_set_aside_and_restored(tmp_path, damage):
    file, backup = tmp_path / "bank.sqlite", tmp_path / "backup"
    with Database(file) as database:
        Bank(database).add([QIN])
        backup.write_bytes(back_up(database))
    file.write_bytes(broken := DAMAGE[damage](file.read_bytes()))
    assert "bank restore BACKUP" in run_bank("backup", tmp_path / "late", "--database", file)
    assert "not a whole backup" in run_bank("restore", file, "--database", file)
    assert file.read_bytes() == broken
    file.chmod(0o644)
    said = run_bank("restore", backup, "--database", file)
    [aside] = tmp_path.glob("damaged-*.sqlite")
    assert str(aside) in said and aside.read_bytes() == broken
    assert {path.stat().st_mode & 0o777 for path in (file, aside)} == {0o600}
    with Database(file) as database:
        assert stems(Bank(database)) == [QIN.stem]


def test_the_bank_and_its_backups_are_for_their_owner_alone(tmp_path):
    file, backup = tmp_path / "bank", tmp_path / "old"
    for path in (file, backup):
        path.touch()
        path.chmod(0o666)
    with Database(file) as database:
        Bank(database).add([QIN])
        for name in ("old", "new"):
            run_bank("backup", tmp_path / name, "--database", file)
        before = restore(database, backup.read_bytes())
        modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes == dict.fromkeys(["bank", "bank-wal", "bank-shm", "old", "new", before.name], 0o600)


def test_other_files_and_newer_banks_are_left_alone(tmp_path):
    (text := tmp_path / "paper.txt").write_text("试卷" * 100, "utf-8")
    with sqlite3.connect(foreign := tmp_path / "foreign") as connection:
        connection.execute("CREATE TABLE theirs (a)")
    Database(newer := tmp_path / "newer").close()
    with sqlite3.connect(newer) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    for path, message in ((text, "not a database"), (foreign, "another program"), (newer, "newer gaokao-qa")):
        before = path.read_bytes()
        with pytest.raises(InputError, match=message):
            Database(path)
        assert path.read_bytes() == before
    with pytest.raises(InputError) as refusal:
        Database(f"postgresql://me:secret@/none?host={tmp_path}")
    assert "secret" not in str(refusal.value) and newer.stat().st_mode & 0o077 == 0


def test_the_commands_work_on_the_stored_bank_as_on_a_file(database_url, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(app, ["bank", *map(str, arguments), "--database", database_url])
        return str(result.exception) if result.exception else result.stdout

    (faulty := tmp_path / "faulty.jsonl").write_text('{"stem": "甲"}\n{"stem": \n', "utf-8")
    assert "nothing was imported" in run("import", faulty) and "is empty" in run("dedupe", "stored")
    count = len(read_questions(EXAMPLES / "bank.csv", need_options=False)) - 1  # H08 is a copy
    assert f"{count} to add" in run("import", EXAMPLES / "bank.csv")
    assert f"0 to add, {count + 1} copies" in run("import", EXAMPLES / "bank.csv")
    run("import", EXAMPLES / "bank.csv", "--keep-copies")
    run("dedupe", "stored", "--save", "--cleaned", tmp_path / "cleaned.jsonl")
    assert len(run("find", "--json", "--limit", 99).splitlines()) == count
    assert len(read_questions(tmp_path / "cleaned.jsonl", need_options=False)) == count
    assert json.loads(run("similar", "stored", "秦朝在地方上推行的制度", "--top", 1, "--json"))["id"] == 1
    run("classify", "stored", "--save")
    run("difficulty", "stored", "--save")
    assert len(run("assemble", "stored", EXAMPLES / "blueprint.toml", "--json").splitlines()) == 2
    with Database(database_url) as database:
        held = Bank(database).questions()
    assert all(question.subject and "难度估计" in question.extra for question in held)
    run("export", tmp_path / "out.jsonl")
    assert read_questions(tmp_path / "out.jsonl", need_options=False) == held


def test_an_undo_keeps_the_extras_that_later_changes_set(bank):
    rated = bank.edit({2: {"extra": MAP.extra | {"估计难度": 0.4, "source": "期末"}}})
    bank.edit({2: {"extra": bank.questions([2])[0].extra | {"correct_rate": 0.7}}})
    undone = bank.undo(rated.id)
    assert bank.questions([2])[0].extra == MAP.extra | {"correct_rate": 0.7}
    bank.undo(undone.id)
    assert bank.questions([2])[0].extra == MAP.extra | {"估计难度": 0.4, "source": "期末", "correct_rate": 0.7}


@pytest.mark.parametrize(("command", "name"), [("backup", "copy.sqlite"), ("export", "copy.jsonl")])
def test_a_bank_that_is_not_there_does_not_replace_the_last_copy(tmp_path, command, name):
    with Database(tmp_path / "bank") as database:
        Bank(database).add([QIN])
    copying = ["bank", command, str(tmp_path / name), "--database"]
    assert CliRunner().invoke(app, [*copying, str(tmp_path / "bank")]).exit_code == 0
    copy = (tmp_path / name).read_bytes()
    assert "no stored bank" in str(CliRunner().invoke(app, [*copying, str(tmp_path / "bnak")]).exception)
    assert (tmp_path / name).read_bytes() == copy and not (tmp_path / "bnak").exists()
