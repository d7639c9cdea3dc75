import random
from dataclasses import replace

import pytest

from gaokao_qa import Engine, InputError, Question
from gaokao_qa.common.probability import softmax
from gaokao_qa.training import train
from gaokao_qa.training.trainer import fit, observe
from index_build.builder import build
from index_build.sources.bank import bank_pages

OPTIONS = {"A": "设立军机处", "B": "推行郡县制", "C": "创立科举制", "D": "实行行省制"}
QUESTION = Question("秦始皇统一六国后，在地方上", OPTIONS)


def test_evidence_decides_and_bears_on_the_option(starter):
    answer = starter.answer(QUESTION)
    assert (answer.answer, answer.status, answer.decided_by) == ("B", "ok", "evidence")
    assert sum(answer.scores.values()) == pytest.approx(1, abs=1e-4)
    assert answer.evidence[0].option == "B" and "郡县" in answer.evidence[0].text
    assert all(it.text in starter.page(it.title)[0].text for it in answer.evidence)


@pytest.mark.parametrize(
    ("stem", "options", "key", "kind"),
    [
        ("下列不属于秦始皇巩固统一措施的是", ["统一度量衡", "统一文字", "颁布推恩令", "推行郡县制"], "C", "negative"),
        ("《南京条约》的内容有①割香港岛②割台湾③五口通商④允许设厂", ["①②", "①③", "②④", "③④"], "B", "combination"),
        ("按先后排列①辛亥革命②鸦片战争③五四运动④戊戌变法", ["①②③④", "②①④③", "②④①③", "④②③①"], "C", "ordering"),
        ("下列事件中，发生最早的是", ["辛亥革命", "商鞅变法", "五四运动", "安史之乱"], "B", "plain"),
        ("下列事件中，发生最晚的是", ["辛亥革命", "商鞅变法", "五四运动", "安史之乱"], "C", "plain"),
        ("辛亥革命爆发于哪一年", ["1898", "1911", "1919", "1921"], "B", "plain"),
        ("鸦片战争爆发于", ["1839年", "1840年", "1842年", "1856年"], "B", "plain"),
        ("乾隆年间，一位官员可能任职于", ["枢密院", "总理衙门", "军机处", "政事堂"], "C", "plain"),
        ("一本书有240页，小明看了它的25%，还剩多少页？", ["60", "180", "200", "215"], "B", "math"),
    ],
)
def test_kinds_of_question(starter, stem, options, key, kind):
    answer = starter.answer({"stem": stem, "options": options})
    assert (answer.answer, answer.kind) == (key, kind)
    assert answer.status == "ok" or kind == "negative"  # nothing refutes it; the others are borne out


@pytest.mark.parametrize("method", ["best", "paper", "bm25"])
def test_neither_script_nor_option_order_matters(starter, method):
    scores = starter.answer(QUESTION, method).scores
    assert starter.answer(replace(QUESTION, stem="秦始皇統一六國後，在地方上"), method).scores == scores
    shuffled = starter.answer(replace(QUESTION, options=dict(reversed(OPTIONS.items()))), method).scores
    assert shuffled == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize("method", ["best", "paper", "bm25"])
def test_statuses(starter, method):
    def outcome(question):
        answer = starter.answer(question, method)
        return answer.status, answer.answer is not None

    assert outcome(Question("zzqx？", {"A": "qqzx", "B": "……"})) == ("no_evidence", True)
    assert outcome(replace(QUESTION, needs_figure=True)) == ("needs_figure", True)
    assert outcome(replace(QUESTION, multi_select=True)) == (
        ("ok", True) if method == "best" else ("unsupported", False)
    )


def test_a_year_is_cited_only_where_it_stands(starter):
    question = Question("辛亥革命爆发于", {"A": "1911年", "B": "1919年"})
    evidence = starter.answer(question).evidence
    assert evidence and all(question.options[it.option] in it.text for it in evidence)


def test_without_evidence_wording_decides(starter):
    options = {"A": "完全消除了矛盾", "B": "有利于社会稳定"}
    answer = starter.answer(Question("这一措施", options), "best:evidence=off")
    assert (answer.answer, answer.decided_by, answer.evidence) == ("B", "wording", [])


@pytest.mark.parametrize("spec", ["nope", "paper:k=0", "paper:domain=maybe", "bm25:quotes=off", "best:ranker=x"])
def test_bad_methods_are_named(starter, spec):
    with pytest.raises(InputError, match="method"):
        starter.answer(QUESTION, spec)


def test_workers_give_the_same_answers(starter):
    questions = [replace(QUESTION, id=at, stem=f"{1800 + at}年的中国") for at in range(120)]
    assert list(starter.answer_all(questions, workers=2)) == list(starter.answer_all(questions))


@pytest.mark.parametrize("stem", ["蓝星王国在迁都之后推行了一项新的赋税制度，这就是", "蓝星的赋税是"])
def test_a_bank_is_evidence_but_never_for_its_own_question(tmp_path, stem):
    solved = Question(stem, {"A": "十一税", "B": "盐引法"}, answer="B")
    build([], tmp_path, starter=False, pages=bank_pages([solved], "bank"))
    engine = Engine.open(tmp_path)
    assert [engine.answer(solved, method).pages for method in ("best", "paper", "bm25")] == [[], [], []]
    assert engine.answer(replace(solved, stem="蓝星的赋税叫作")).evidence[0].option == "B"


def test_training_learns_a_banks_habit(starter, tmp_path):
    draw, bank = random.Random(0), []
    for at in range(80):
        stem, *words = ("".join(draw.choices("山水风云日月花草木石金土江河湖海", k=size)) for size in (20, 4, 4, 4))
        key = draw.choice("ABC")
        options = {label: word + "完全" * (label == key) for label, word in zip("ABC", words, strict=True)}
        bank.append(Question(stem, options, at, key))
    done = train(starter, bank[:60])
    done.ranker.save(tmp_path / "mine.npz")
    right = [
        sum(it.answer(q).answer == q.answer for q in bank[60:])
        for it in (starter, Engine(starter.index, tmp_path / "mine.npz"))
    ]
    assert done.accuracy > 0.9 and right[0] < 8 and right[1] > 17
    with pytest.raises(InputError, match="needs 30 distinct"):
        train(starter, bank[:1] * 100)


def test_training_again_on_questions_that_a_ranker_has_learnt_makes_it_no_surer(starter):
    draw = random.Random(0)
    texts = [["".join(draw.choices("山水风云日月花草木石金土江河湖海", k=6)) for _ in range(5)] for _ in range(100)]
    noise = [Question(stem * 3, dict(zip("ABCD", options, strict=True)), answer="A") for stem, *options in texts]
    examples = observe(starter, noise, range(100), 1, False)
    seen, unseen = examples[:60], examples[60:]
    first = fit(seen, range(60), "").ranker
    again = fit(seen, range(60), "", base=first).ranker
    confidences = [softmax(again.columns(it.signals) @ again.mix).max() for it in unseen]
    assert sum(confidences) / len(confidences) < 0.45
