"""The guide to plug-ins and its worked example, run as a reader would run them."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from gaokao_qa import InputError, Question, plugins

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/dense-retriever"
GUIDE = (ROOT / "docs/plugins.md").read_text("utf-8")
PAGES = {
    "火山": "火山喷发时，岩浆从地下涌出，形成熔岩。",
    "货币": "银行发行纸币，并向商人提供贷款。",
    "水稻": "农民在南方的水田里种植水稻，秋天收获粮食。",
    "航海": "水手驾驶帆船横渡大洋，发现了新的大陆。",
}
IN_ENGLISH = Question("Who lends money?", {"A": "bankers", "B": "lenders"})  # no word in common with any page


def blocks(language):
    found = re.findall(rf"(?s)```{language}\n(.*?)```", GUIDE)
    assert found
    return found


def register(pyproject, folder):
    """Write the metadata that installing this project would."""
    project = tomllib.loads(pyproject)["project"]
    info = folder / f"{project['name'].replace('-', '_')}-{project['version']}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    with (info / "entry_points.txt").open("w") as file:
        for group, entries in project["entry-points"].items():
            print(f"[{group}]", *(f"{name} = {target}" for name, target in entries.items()), sep="\n", file=file)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    pytest.importorskip("sentence_transformers")
    site = tmp_path_factory.mktemp("site")
    register((EXAMPLE / "pyproject.toml").read_text("utf-8"), site)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        patch.syspath_prepend(EXAMPLE)
        plugins._registry.cache_clear()
        yield import_module("gaokao_dense")
    plugins._registry.cache_clear()
    plugins.named.cache_clear()


@pytest.fixture(scope="module")
def engine(engine_of):
    return engine_of(PAGES)


def titles(retriever, corpus, question):
    return [corpus.page(passage.page).title for passage in retriever.retrieve(corpus, question)]


def test_it_finds_by_meaning_what_bm25_cannot(example, engine):
    assert engine.answer(IN_ENGLISH, "bm25").pages == []
    assert titles(example.Dense(), engine.index, IN_ENGLISH)[0] == "货币"


def test_without_the_dense_ranking_it_is_the_baseline(example, engine):
    question = Question("水手在水田里看见了什么", {"A": "水稻", "B": "熔岩"})
    baseline = engine.answer(question, "bm25").pages
    assert len(baseline) == 3 and engine.answer(question, example.Dense(weight=0)).pages == baseline


def test_fusion_favours_agreement_and_follows_the_weights(example):
    assert example.reciprocal_rank_fusion([([1, 2], 0.6), ([3, 2], 0.4)], 60) == [2, 1, 3]
    assert example.reciprocal_rank_fusion([([1, 2], 0.4), ([3, 2], 0.6)], 60) == [2, 3, 1]


def test_by_name_through_its_entry_point(example, engine):
    assert [page["title"] for page in engine.answer(IN_ENGLISH, "dense:pages=1").pages] == ["货币"]
    assert engine.answer(IN_ENGLISH).context == []
    with_dense = type(engine)(engine.index, retriever="dense:pages=1")
    assert [passage.title for passage in with_dense.answer(IN_ENGLISH).context] == ["货币"]


def test_vectors_are_kept_until_the_pages_change(example, engine, engine_of, monkeypatch):
    dense = example.Dense()
    before = titles(dense, engine.index, IN_ENGLISH)
    swapped = engine_of(PAGES | {"火山": PAGES["货币"], "货币": PAGES["火山"]})
    assert titles(dense, swapped.index, IN_ENGLISH)[0] == "火山"
    monkeypatch.setattr(example.Encoder(dense.model, dense.precision), "encode", None)
    assert titles(dense, engine_of(PAGES).index, IN_ENGLISH) == before


def test_bad_settings_are_named(example, engine, tmp_path):
    with pytest.raises(InputError, match="0 to 1"):
        engine.answer(IN_ENGLISH, "dense:weight=2")
    with pytest.raises(InputError, match="cannot load the model"):
        engine.answer(IN_ENGLISH, example.Dense(model=str(tmp_path)))


def test_the_defaults_are_the_measured_settings(example):
    measured = json.loads((ROOT / "eval/results/dense.json").read_text("utf-8"))["settings"]
    assert replace(example.Dense(**measured), precision="float32") == example.Dense()


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python with the guide's `my_plugins.py` installed."""
    site = tmp_path_factory.mktemp("guide")
    module = [block for block in blocks("python") if block.startswith("# my_plugins.py")]
    (site / "my_plugins.py").write_text("\n".join(module), "utf-8")
    register(*blocks("toml"), site)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_guides_script_prints_what_it_says(python):
    (script,) = [block for block in blocks("python") if not block.startswith("# my_plugins.py")]
    assert python("-c", script).splitlines() == re.findall(r"(?m)^print.*  # (.*)", script)


def test_the_guides_commands(python):
    commands = [shlex.split(line)[1:] for block in blocks("sh") for line in block.splitlines()]
    retrieved, revised, compared = (json.loads(python("-m", "gaokao_qa", *it, "--json")) for it in commands)
    assert (retrieved["answer"], retrieved["status"]) == ("C", "ok")
    assert (revised["answer"], revised["method"]) == ("C", "mentions+first:boost=3")
    assert list(compared["methods"]) == ["bm25", "stem"]


def test_the_guides_method_over_http(python):
    script = """
from fastapi.testclient import TestClient
from gaokao_qa import Engine
from gaokao_qa.web.app import create_app

client = TestClient(create_app(Engine.open("starter")), "http://localhost")
print(client.post("/api/answer?method=mentions", content=open("examples/question.json", "rb").read()).text)
"""
    (answer,) = json.loads(python("-c", script))["answers"]
    assert (answer["answer"], answer["method"]) == ("C", "mentions")
