"""No command destroys a file that is not its own untouched work."""

import json
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from gaokao_qa import InputError, read_questions
from gaokao_qa.cli import app
from gaokao_qa.common.files import as_csv_text, default_database, from_csv_text
from gaokao_qa.common.outputs import Output
from gaokao_qa.index.locate import default_folder
from gaokao_qa.score.readers import models_folder

EXAMPLES = Path(__file__).parent.parent / "examples"
PAPER, BANK, BLUEPRINT = (EXAMPLES / name for name in ("paper.txt", "bank.csv", "blueprint.toml"))
COMMANDS = {
    "out.html": ["export", PAPER, "-o", "out.html"],
    "out.csv": ["bank", "dedupe", BANK, "--out", "out.csv"],
    "out/paper-A.docx": ["bank", "assemble", BANK, BLUEPRINT, "--out", "out"],
    "out/predictions.jsonl": ["eval", PAPER, "--report", "out"],
}


def run(*arguments):
    """The error's message, or "" if the command worked."""
    return str(CliRunner().invoke(app, list(map(str, arguments))).exception or "")


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_replaces_only_its_own_untouched_output(name):
    command, path = COMMANDS[name], Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text("mine")
    path.chmod(0o600)
    assert "--force" in run(*command) and path.read_text() == "mine"
    assert run(*command, "--force") == run(*command) == ""
    assert path.read_bytes() != b"mine" and stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_bytes(edited := path.read_bytes() + b" ")
    assert "has been changed since" in run(*command) and path.read_bytes() == edited


def test_train_spares_a_file_before_it_starts():
    Path("ranker.npz").write_text("mine")
    assert "--force" in run("train", PAPER) and Path("ranker.npz").read_text() == "mine"


@pytest.mark.parametrize(("folder", "message"), [(".", "--force"), ("report.html/below", "cannot be written")])
def test_mark_checks_its_folder_before_it_starts(folder, message):
    Path("report.html").write_text("mine")
    assert message in run("mark", PAPER, "not yet read.csv", "--report", folder)


def test_a_cleaned_bank_lacks_no_record():
    Path("bank.jsonl").write_text('{"stem": "甲"}\n{"stem": \n', "utf-8")
    assert "would lack the records" in run("bank", "dedupe", "bank.jsonl", "--cleaned", "clean.jsonl")
    assert not Path("clean.jsonl").exists()


def test_an_input_is_spared_even_by_force():
    Path("r").mkdir()
    Path("r/predictions.jsonl").write_text(
        line := json.dumps({"stem": "秦", "options": ["郡县", "分封"], "answer": "A"})
    )
    assert "is also an input" in run("eval", "r/predictions.jsonl", "--report", "r", "--force")
    assert Path("r/predictions.jsonl").read_text() == line


def test_one_command_spares_anothers_output():
    Output(Path("a"), "train").write(b"1")
    with pytest.raises(InputError, match="no record that `export` wrote it"):
        Output(Path("a"), "export").write(b"2")


def test_a_new_set_takes_the_old_ones_place_whole_or_not_at_all():
    def held():
        return {path.name: path.read_bytes() for path in Path("set").iterdir()}

    output = Output(Path("set"), "bank assemble")
    output.write_folder({"A": b"1", "B": b"1", "C": b"1"})
    Path("set/notes").write_bytes(b"mine")
    output.write_folder({"A": b"2", "B": b"2"})
    assert held() == {"A": b"2", "B": b"2", "notes": b"mine"}
    Path("set/B").write_bytes(b"edited")
    with pytest.raises(InputError, match="B: has been changed"):
        output.write_folder({"A": b"3"})
    assert held() == {"A": b"2", "B": b"edited", "notes": b"mine"}


def test_a_link_is_followed_and_a_folder_or_bad_path_is_refused():
    Path("real").touch()
    Path("link").symlink_to("real")
    Output(Path("link"), "export").write(b"1")
    assert Path("link").is_symlink() and Path("real").read_bytes() == b"1"
    for path, message in ((".", "not a plain file"), ("real/below", "cannot be written")):
        with pytest.raises(InputError, match=message):
            Output(Path(path), "export", force=True).write(b"2")


def test_a_csv_copy_reads_back_equal():
    record = {"stem": "=1-3/2", "options": ["-1/2", "+x", "'=a", "'b'"], "answer": "A"}
    Path("bank.jsonl").write_text(json.dumps(record))
    assert run("bank", "dedupe", "bank.jsonl", "--out", "once.csv") == ""
    assert run("bank", "dedupe", "once.csv", "--out", "twice.csv") == ""
    assert "'-1/2" in Path("twice.csv").read_text("utf-8")
    assert read_questions("twice.csv")[0].text == "\n".join([record["stem"], *record["options"]])


@given(st.text("'=-+@ 1/.%甲", max_size=5))
def test_disarming_a_formula_can_be_undone(text):
    assert from_csv_text(as_csv_text(text)) == text
    assert not as_csv_text(text).startswith(("=", "@"))


def test_all_that_lasts_is_in_one_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("GAOKAO_QA_MODELS")
    Output(Path("a"), "export").write(b"1")
    places = [default_database(), default_folder(), models_folder(), *tmp_path.glob("*/written")]
    assert [place.parent for place in places] == [tmp_path / "gaokao-qa"] * 4
