"""Verdicts, and the commands."""

import json
import re
import socket
import subprocess
import sys
from dataclasses import replace

import httpx
import pytest
from typer.testing import CliRunner
from web_samples import PAPER, QUESTION, VERDICTS, Dictated, dictated

from gaokao_qa.cli import app, readers
from gaokao_qa.explain.keycheck import Checked, measured
from gaokao_qa.questions import question_from


def giving_a(chance, labels="ABCD"):
    return {"scores": dict.fromkeys(labels, 0.0) | {"A": chance, "B": 1 - chance}}


@pytest.mark.parametrize(
    ("key", "change", "verdict"),
    [
        ("A", giving_a(measured().threshold - 0.001), "flagged"),
        ("A", giving_a(measured().threshold), "differs"),
        ("A", giving_a(measured().threshold * 1.9, "AB"), "flagged"),
        ("B", {}, "agrees"),
        (None, {}, "no_key"),
        ("AC", {}, "unchecked"),
        ("A", {"status": "needs_figure"}, "unchecked"),
        ("A", {"status": "no_evidence", "evidence": []}, "unchecked"),
        ("A", {"status": "no_evidence"}, "differs"),
        ("A", {"status": "no_evidence", "evidence": [replace(dictated().evidence[1], stance="refutes")]}, "flagged"),
        ("A", {"status": "no_evidence", "evidence": [], "decided_by": "model"}, "flagged"),
        ("A", {"selected": ("BC", 0.5)}, "unchecked"),
        ("A", {"decided_by": None}, "unchecked"),
    ],
)
def test_verdicts(key, change, verdict):
    assert Checked(replace(question_from(QUESTION), answer=key), dictated(**change)).verdict == verdict


@pytest.fixture
def run(small_engine, tmp_path, monkeypatch):
    """Runs a command on a paper saved as paper.html."""
    monkeypatch.setattr(readers, "reader_named", lambda *_: Dictated())
    monkeypatch.chdir(tmp_path)

    def invoke(command, *more, paper=PAPER):
        (tmp_path / "paper.html").write_text(paper, "utf-8")
        return CliRunner().invoke(app, [command, "paper.html", "--index", small_engine.index.name, *more])

    return invoke


def test_check_lists_only_the_flagged_with_the_false_alarm_rate(run):
    result = run("check")
    assert (result.exit_code, re.findall(r"(?m)^\[(\d)\]", result.stdout)) == (0, ["2"])
    assert f"{measured().false_alarm_rate:.1%} of the right ones" in result.stdout
    assert [json.loads(line)["verdict"] for line in run("check", "--json").stdout.splitlines()] == VERDICTS


def test_check_fails_without_keys_or_answers(run):
    assert "no question has a key" in str(run("check", paper=QUESTION).exception)
    result = run("check", paper=PAPER.replace("秦朝", "乱答", 1))
    assert (result.exit_code, result.stderr) == (1, "error: question 1 (best+dictated): no letter\n")


def test_export_writes_by_suffix_and_spares_its_input(run, tmp_path):
    assert run("export", "-o", "out/卷.HTML").exit_code == 0
    assert "1 题建议复核" in (tmp_path / "out/卷.HTML").read_text("utf-8")
    assert "must end in" in str(run("export", "-o", "a.pdf").exception)
    assert "also an input" in str(run("export", "-o", "./paper.html").exception)


@pytest.mark.parametrize(
    ("name", "shown"), [("local", "local"), ("llm", "local"), ("encoder+local", "local"), ("encoder", "none")]
)
def test_the_home_page_gives_the_figure_of_its_reader(start, name, shown):
    (reader := Dictated()).name = name
    figures, page = measured(shown), start(reader).get("/").text
    assert f"{figures.accuracy:.0%}（随机猜" in page
    assert ("不用语言模型时" if shown == "none" else figures.reader) in page


def test_serve_listens_on_loopback(small_engine):
    command = [sys.executable, "-m", "gaokao_qa", "serve", "--port", "0", "--index", small_engine.index.name]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            [url] = re.findall(r"http://127.0.0.1:\d+/", server.stderr.readline())
            assert httpx.get(f"{url}api/info", trust_env=False, timeout=60).json()["pages"] == 3
        finally:
            server.terminate()


def test_serve_explains_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = CliRunner().invoke(app, ["serve", "--port", str(busy.getsockname()[1])])
    assert "try another --host or --port" in str(result.exception)
