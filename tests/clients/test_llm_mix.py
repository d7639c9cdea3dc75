"""The mix: its safety, its fitting, and where it is kept."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from llm_samples import ANSWER, QUESTION, chat, prompt_of
from typer.testing import CliRunner

from eval.llm.strengths import strengths
from gaokao_qa.cli import app
from gaokao_qa.common.probability import calibration_error, softmax
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm import LLMReader
from gaokao_qa.score.readers.llm.mix import Case, Mix, Verdict, fit_mix, mix_for
from gaokao_qa.score.readers.llm.prompt import select_evidence
from gaokao_qa.score.readers.llm.reader import ModelReader


@pytest.fixture(autouse=True)
def models(monkeypatch, tmp_path):
    monkeypatch.setenv("GAOKAO_QA_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def cases(count, seed=0):
    """A calibrated ranker that is half right, and a model that shares some of its errors, shouts, and likes C."""
    random = np.random.default_rng(seed)
    keys, shared, own = random.integers(4, size=count), *random.normal(size=(2, count, 4))
    is_key = np.eye(4)[keys]
    scores = softmax(0.85 * (0.85 * is_key + shared))
    chances = softmax(3 * (1.3 * is_key + 0.5 * shared + 0.85 * own) + [0, 0, 2, 0])
    return [Case(*it) for it in zip(scores.tolist(), map(Verdict, chances.tolist()), keys.tolist(), strict=True)]


def test_fitting_removes_letter_bias_and_calibrates():
    mix, unseen = fit_mix(cases(1000)), cases(2000, seed=1)

    def error(mix):
        answers = [(mix.decide(case), case.key) for case in unseen]
        return calibration_error([it.max() for it, _ in answers], [it.argmax() == key for it, key in answers])

    assert np.argmin(mix.letters) == 2
    assert error(mix) < 0.05 < error(Mix())


def test_the_mix_is_never_much_worse_than_the_model_alone():
    rows = strengths(cases(600))
    assert all(min(row["unfitted"], row["refitted"]) > row["alone"] - 0.02 for row in rows)
    assert rows[1]["refitted"] > rows[1]["alone"] + 0.03


def test_a_users_mix_wins_over_the_shipped_one_and_a_damaged_one_is_named():
    assert mix_for("another") == Mix() != mix_for("HuggingFaceTB/SmolLM3-3B")
    path = (own := Mix(0.1, 0.2, letters=[0, 0, 1, 0])).save("SmolLM3-3B")
    assert mix_for("SmolLM3-3B") == own
    path.write_text(path.read_text().replace("[0,0,1,0]", "[0]"))
    with pytest.raises(InputError, match="not a mix"):
        mix_for("SmolLM3-3B")


def test_a_version_1_mix_opens(models):
    shutil.copytree(Path(__file__).parents[1] / "released/mixes", models / "mixes")
    assert mix_for("small") == Mix(0.5, 0.25, 0.4, 2.0, [0.1, 0.0, -0.1, 0.0], 0.75)


def test_train_fits_the_mix_that_is_then_used(serve, tmp_path, engine_of):
    keys = {f"第{number}题": "ABCD"[number % 4] for number in range(32)}
    records = [{"stem": stem, "options": QUESTION.options, "answer": key} for stem, key in keys.items()]
    (bank := tmp_path / "bank.jsonl").write_text("\n".join(map(json.dumps, records)))
    server = serve(lambda request: chat(next(key for stem, key in keys.items() if stem in prompt_of(request))))
    command = ["train", str(bank), "--index", engine_of({"秦朝": "秦朝推行郡县制。"}).index.name, "--json"]
    result = CliRunner().invoke(app, [*command, "--reader", "llm", "--llm-url", server.url, "--llm-model", "small"])
    figures = json.loads(result.stdout)
    assert (figures["questions"], figures["accuracy"], figures["model_accuracy"]) == (32, 1, 1)
    assert LLMReader(server.url, "small").mix.vote > Mix().vote
    assert "only --reader local" in str(CliRunner().invoke(app, [*command, "--reader", "encoder"]).exception)


class LikesA:
    """A scored model that knows the answer, but gives the first place nine times its due."""

    name = identity = "likes-a"
    concurrency, evidence_characters = 1, 20

    def choose(self, prompt, question, check):
        knowledge = np.array([4.0 if text == "郡县制" else 1.0 for text in question.options.values()])
        return Verdict.of((knowledge * [9, 1, 1, 1]).tolist())

    def judge(self, prompt, check):
        return 2.0 if "郡" in prompt.splitlines()[-1] else -1.0


def test_statements_are_judged_one_by_one():
    reader = ModelReader("local", LikesA(), closed_book=False, prose=False, mix=None, cache=True)
    options = {"A": "①②", "B": "①③", "C": "②③", "D": "②④"}
    question = Question("秦朝的措施有①行分封②设郡县③置郡守④开科举", options)
    verdict = reader.verdict(question, ANSWER)
    assert (verdict.source, np.argmax(verdict.chances)) == ("statements", 2)
    assert reader.verdict(question, ANSWER) == verdict


def test_reading_the_options_backwards_too_evens_out_a_liking_for_a_place():
    reader = ModelReader("local", LikesA(), closed_book=False, prose=False, mix=None, cache=False)
    assert np.argmax(reader.verdict(QUESTION, ANSWER).chances) == 2
    tied_to_its_place = Question(QUESTION.stem, QUESTION.options | {"D": "以上都对"})
    assert np.argmax(reader.verdict(tied_to_its_place, ANSWER).chances) == 0


def test_the_sentences_that_cover_the_question_are_chosen_to_fit():
    [chosen] = select_evidence(QUESTION, ANSWER.context, 15)
    assert chosen.text == "秦朝在全国推行郡县制。"
