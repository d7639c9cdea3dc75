import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from eval import data as sets
from eval import reproduce
from gaokao_qa import InputError, Question, __version__
from gaokao_qa.questions import read_questions

ROOT = Path(__file__).parents[2]


def gkhmc_like(path, count):
    options = '<candidate value="1">A.郡县制</candidate><candidate value="0">B.科举制</candidate>'
    body = f"<description>秦始皇在地方推行</description><candidates>{options}</candidates>"
    questions = "".join(f'<question id="{number}">{body}</question>\n' for number in range(count))
    path.write_text(f"<questionlist>\n{questions}</questionlist>", "utf-8")
    return path


def test_the_published_ids_part_the_questions_and_hold_no_text(tmp_path):
    labels = [json.loads(line) for line in (sets.SETS / "development.jsonl").read_bytes().splitlines()]
    assert {name for label in labels for name in label} == {"id", "set", "gold_pages"}
    reproduce.write_sets(gkhmc_like(tmp_path / "all.xml", 744), tmp_path)
    written = [read_questions(tmp_path / f"{name}.jsonl") for name in ("qs-a", "qs-b", "test")]
    assert list(map(len, written)) == [163, 136, 445]
    assert len({question.id for part in written for question in part}) == 744
    assert all(question.gold_pages for question in written[0])


def test_another_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(gkhmc_like(tmp_path / "some.xml", 5)), "--out", str(tmp_path)])
    with pytest.raises(SystemExit, match=r"some\.xml: no question gkhmc-"):
        reproduce.main()


def test_a_row_without_its_extra_is_said_to_be_left_out(starter, monkeypatch):
    def absent(name, *_):
        if name:
            raise InputError("needs torch")

    monkeypatch.setattr(reproduce, "reader_named", absent)
    questions = [Question("秦始皇在地方推行", {"A": "郡县制", "B": "科举制"}, answer="A")]
    plain, with_reader = (reproduce.measure(starter, questions, row, True) for row in reproduce.ROWS[0:3:2])
    assert plain.startswith("100.0") and with_reader == "left out: needs torch"


def test_the_sets_rebuilt_from_the_public_file_are_the_development_files(data, tmp_path):
    reproduce.write_sets(data / "questions/gkhmc/Gaokao744.xml", tmp_path)
    for name in ("qs-a.jsonl", "qs-b.jsonl"):
        rebuilt, kept = (read_questions(folder / name) for folder in (tmp_path, data / "questions"))
        assert [replace(it, type=None) for it in rebuilt] == [replace(it, type=None) for it in kept]


def test_the_citation_names_this_version():
    assert re.search(r"(?m)^version: (.+)", (ROOT / "CITATION.cff").read_text("utf-8"))[1] == __version__


def test_the_readme_gives_the_published_figure_of_each_row():
    in_readme = re.findall(r"(?m)^\|[^|]+\| \**([\d.]+)%\** \|$", (ROOT / "README.md").read_text("utf-8"))
    assert in_readme == [reproduce.published(row) for row in reproduce.ROWS]
