import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from dumps import dump_xml
from typer.testing import CliRunner

from gaokao_qa.cli import app
from gaokao_qa.cli.terminal import say_table

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/question.json"
DOCS = "\n".join(path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])


def run(*arguments, stdin=None):
    command = [sys.executable, "-m", "gaokao_qa", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr, done.stderr
    return done


def commands(group, prefix="gaokao-qa"):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{prefix} {name}") if hasattr(command, "commands") else [(f"{prefix} {name}", command)]
        )


@pytest.mark.parametrize("command", ["eval", "train", "answer"])
@pytest.mark.parametrize(
    ("options", "unused"),
    [
        (["--llm-url", "http://127.0.0.1:1/v1", "--llm-model", "m"], "--llm-url"),
        (["--reader", "local", "--llm-url", "http://127.0.0.1:1/v1"], "--llm-url"),
        (["--reader", "encoder", "--llm-model", "m"], "--llm-model"),
    ],
)
def test_a_model_that_would_not_be_used_is_refused(command, options, unused):
    result = CliRunner().invoke(app, [command, str(EXAMPLE), *options])
    assert str(result.exception).startswith(f"{unused} is used only with --reader")


def test_the_contract():
    answer = json.loads(run("answer", "-", "--json", stdin=EXAMPLE.read_text("utf-8")).stdout)
    assert {"confidence", "scores", "concepts", "pages"} < answer.keys()
    assert [answer[name] for name in ("id", "status", "answer", "method", "index")] == [
        "example",
        "ok",
        "C",
        "best",
        "starter",
    ]
    assert list(answer["evidence"][0]) == [
        "option",
        "title",
        "text",
        "source",
        "url",
        "licence",
        "stance",
        "statement",
        "also",
    ]


def test_the_readme_shows_real_output():
    shown = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1]
    assert shown.strip() == run("answer", EXAMPLE).stdout.strip()


def test_a_bad_record_is_named_and_the_rest_answered(tmp_path):
    good = json.dumps({"stem": "秦朝推行\x1b[2J", "options": ["郡县制", "分封制"]})
    (tmp_path / "q.jsonl").write_text(f'{good}\n{{"stem": "缺选项"}}\n{good}\n', "utf-8")
    done = run("answer", tmp_path / "q.jsonl", "--explain")
    assert (done.returncode, done.stdout.count("Answer: A")) == (1, 2)
    assert "q.jsonl:2:" in done.stderr and "\x1b" not in done.stdout and "-- passages" in done.stdout


def test_build_then_inspect_and_evaluate(tmp_path, monkeypatch):
    pages = {
        "洋務運動": "[[魏源]]的主張到洋務運動才付諸實踐。[[分类:历史]]",
        "自强运动": "#REDIRECT [[洋務運動]]",
    }
    (tmp_path / "a.xml").write_text(dump_xml(pages), "utf-8")
    assert (
        "1 pages and 1 redirects" in run("build", tmp_path / "a.xml", "--index", tmp_path / "i", "--no-starter").stdout
    )
    monkeypatch.setenv("GAOKAO_QA_INDEX", str(tmp_path / "i"))
    page = json.loads(run("page", "自强运动", "--json").stdout)
    assert (page["title"], page["links"], page["categories"]) == ("洋務運動", ["魏源"], ["历史"])
    assert "oldid=101 | CC BY-SA" in run("search", "付诸实践").stdout
    figures = json.loads(run("eval", EXAMPLE, "--method", "bm25", "--json").stdout)
    assert (figures["index"], figures["methods"]["bm25"]["correct"]) == (str(tmp_path / "i"), 1)


def test_the_default_index_is_added_to(tmp_path, monkeypatch):
    monkeypatch.setenv("GAOKAO_QA_INDEX", str(tmp_path / "index"))
    for name in ("甲", "乙"):
        (tmp_path / f"{name}.txt").write_text("正文。", "utf-8")
        done = run("build", tmp_path / f"{name}.txt", "--no-starter")
    assert "2 pages" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["answer", "nothing.json"], "nothing.json"),
        (["answer", EXAMPLE, "--index", ROOT / "examples"], "not an index"),
        (["answer", EXAMPLE, "--model", EXAMPLE], "not a ranker"),
        (["answer", EXAMPLE, "--reader", "llm"], "no default endpoint"),
        (["train", EXAMPLE, "-o", EXAMPLE], "left alone"),
        (["bank", "restore", "nothing.sqlite"], "error: nothing.sqlite: No such file"),
        (["page", "没有这一页"], "has no page"),
    ],
)
def test_errors(arguments, message):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr


@pytest.mark.parametrize(("name", "command"), list(commands(typer.main.get_command(app))))
def test_every_command_and_option_is_documented(name, command):
    assert name in DOCS and name in command.help
    assert not command.get_short_help_str(62).endswith("...")  # as `--help` lists it in 80 columns
    flags = [[*option.opts, *option.secondary_opts] for option in command.params if option.opts[0].startswith("--")]
    assert [names for names in flags if not any(flag in DOCS for flag in names)] == []


def test_a_table_lines_up_chinese(capsys):
    say_table([["id", "stem"], ["秦汉", "x"], ["7", "y"]])
    assert capsys.readouterr().out.splitlines() == ["", " id     stem", " " + "─" * 11, " 秦汉   x", " 7      y", ""]


def test_help_loads_no_heavy_library():
    script = "import sys, gaokao_qa.cli; sys.exit(' '.join({'numpy', 'httpx', 'fastapi'} & {*sys.modules}) or 0)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
