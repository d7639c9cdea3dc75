import shutil
import sys
from itertools import islice, repeat

import numpy as np
import pytest

from gaokao_qa.answer import Answer, Evidence
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question, read_questions
from gaokao_qa.score.readers.encoder import EncoderReader
from gaokao_qa.score.readers.encoder.head import Head

CLAIMS = ["郡县", "科举制度", "行省", "统一"]
EVEN = dict.fromkeys("ABCD", 0.25)


def ask(stem="秦朝的制度是", options=CLAIMS, **fields):
    return Question(stem, dict(zip("ABCD", options, strict=True)), **fields)


def read(reader, question, answer=None):
    return next(reader.read_all([(question, answer or Answer(EVEN))]))


def log_odds(answer):
    logs = np.log(list(answer.scores.values()))
    return logs - logs.mean()


def test_a_negative_stem_reverses_the_verdicts(reader):
    # Both stems have the same tokens, since the tiny vocabulary lacks 错, 误, 合 and 理.
    true, false = (log_odds(read(reader, ask(stem))) for stem in ("下列合理的是", "下列错误的是"))
    assert true.std() > 0.1 and false == pytest.approx(-true, abs=0.01)


def test_numbered_statements_are_judged_one_by_one(reader):
    numbered = "".join(mark + claim for mark, claim in zip("①②③④", CLAIMS, strict=True))
    pairs = log_odds(read(reader, ask("秦朝的制度是" + numbered, ["①②", "①③", "②④", "③④"])))
    assert pairs == pytest.approx(log_odds(read(reader, ask()))[[[0, 1], [0, 2], [1, 3], [2, 3]]].sum(1), abs=0.01)


def test_evidence_that_is_of_no_option_comes_last(reader):
    evidence = [Evidence(label, "title", "秦朝统一。", "source", None, "licence") for label in ("", "A")]
    assert [it.option for it in read(reader, ask(), Answer(EVEN, evidence=evidence)).evidence] == ["A", ""]


def test_the_model_is_credited_only_when_it_changes_the_choice(reader):
    evidence = [Evidence(label, "title", "秦朝统一。", "source", None, "licence") for label in EVEN]
    scores = read(reader, ask(), Answer(EVEN, evidence=evidence)).scores
    liked, other, *_ = ranking = sorted(scores, key=scores.get, reverse=True)
    close = Answer(EVEN | {other: 0.2501}, evidence=evidence, decided_by="evidence")
    sure = Answer(dict.fromkeys(EVEN, 0.0) | {other: 1.0}, evidence=evidence, decided_by="evidence")
    changed, kept = reader.read_all([(ask(), close), (ask(), sure)])
    assert (changed.answer, changed.decided_by, [it.option for it in changed.evidence]) == (liked, "model", ranking)
    assert (kept.answer, kept.decided_by) == (other, "evidence")
    assert sum(kept.scores.values()) == pytest.approx(1, abs=1e-5) and close.answer == other


def test_other_subjects_have_their_own_mix(reader):
    assert read(reader, ask(subject="biology")).scores == EVEN
    assert read(reader, ask(subject="history")).scores == read(reader, ask()).scores != EVEN


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (ask(options=["秦→汉→唐", "汉→秦→唐", "唐→汉→秦", "秦→唐→汉"]), Answer(EVEN)),
        (ask(), Answer(EVEN, kind="math")),
        (Question("秦朝", {}), Answer({}, "unsupported")),
    ],
)
def test_some_answers_are_left_alone(reader, question, answer):
    assert read(reader, question, answer) is answer


def test_a_saved_head_answers_as_before_and_every_top_layer_counts(tiny, head, reader, tmp_path):
    head.save(tmp_path / "head.npz")
    loaded, expected = Head.load(tmp_path / "head.npz"), pytest.approx(log_odds(read(reader, ask())), abs=0.02)
    assert log_odds(read(EncoderReader(tiny, loaded), ask())) == expected
    loaded.tops.pop()
    assert log_odds(read(EncoderReader(tiny, loaded), ask())) != expected


def test_answers_come_lazily_and_in_order(reader):
    items = zip(repeat(ask()), (Answer(EVEN, id=number) for number in range(5)))
    assert [answer.id for answer in islice(reader.read_all(items), 2)] == [0, 1]
    assert next(items)[1].id == 2


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"needs torch.*pip install '\.\[encoder\]'"):
        EncoderReader()


def test_a_failed_download_is_explained(tiny, monkeypatch):
    def fail(*_):
        raise ConnectionError

    monkeypatch.delenv("GAOKAO_QA_ENCODER", raising=False)
    monkeypatch.setattr("gaokao_qa.score.readers.encoder.checkpoint.hf_hub_download", fail)
    with pytest.raises(InputError, match=r"cannot download google-bert/bert-base-chinese.*GAOKAO_QA_ENCODER"):
        EncoderReader()


def test_another_model_is_refused(tiny, monkeypatch):
    monkeypatch.setenv("GAOKAO_QA_ENCODER", str(tiny))
    with pytest.raises(InputError, match="widths differ"):
        EncoderReader()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("vocab.txt", None, "cannot read"),
        ("vocab.txt", b"a\n", "cannot read"),
        ("model.safetensors", None, "cannot read"),
        ("model.safetensors", b"damaged", "cannot read"),
        ("model.safetensors", b"\x02\0\0\0\0\0\0\0{}", "no BERT layer"),
    ],
)
def test_a_broken_folder_is_explained(tiny, tmp_path, name, content, message):
    folder = shutil.copytree(tiny, tmp_path / "bert")
    (folder / name).unlink()
    if content:
        (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        EncoderReader(folder)


def test_the_real_head_answers_well_above_chance_on_its_own(tiny, data, starter):
    questions = read_questions(data / "questions/qs-a.jsonl")[:60]
    answers = list(starter.answer_all(questions))
    for answer in answers:
        answer.scores = dict.fromkeys(answer.scores, 0.25)
    revised = EncoderReader().read_all(zip(questions, answers, strict=True))
    assert sum(it.answer == question.answer for it, question in zip(revised, questions, strict=True)) >= 24
