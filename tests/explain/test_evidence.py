import random
from dataclasses import replace

import pytest

from gaokao_qa import Engine, Question, read_questions
from gaokao_qa.explain.conclusion import conclude, explain_key
from index_build.builder import build

NOTES = {
    "白石镇": "白石镇（1650年—1700年）是江边的一座市镇。白石镇的商人主要运销食盐。镇上也有茶馆。\n"
    "误区：白石镇的商人主要运销丝绸。丝绸出自青溪村。\n白石镇的商人没有运销过铁器。",
    "青溪村": "青溪村以丝绸和瓷器闻名。",
    "红叶商会": "红叶商会（1905年—1911年）是一个商人团体。",
    "东山之战": "东山之战（1894年9月）是蓝星战争的第一场大战。",
    "蓝星战争": "蓝星战争（1894年—1895年）历时两年。1894年11月，西河战役爆发。1895年2月，南港战役结束了战争。",
    "北原战役": "北原战役（1916年）是另一场战争中的战役。",
    "星际联盟": "星际联盟（1945年至今）是国际组织。1971年，蓝星恢复在星际联盟的合法席位。",
}
STEM = "白石镇的商人主要运销"


def asked(stem, *options, **fields):
    return Question(stem, dict(zip("ABCD", options, strict=False)), **fields)


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    for title, text in NOTES.items():
        (folder / f"{title}.txt").write_text(text, "utf-8")
    build(sorted(folder.glob("*.txt")), folder / "index", starter=False)
    return Engine.open(folder / "index")


def stances(answer):
    return {name: it.stance for it in answer.evidence for name in it.about}


def grounds(answer):
    return {it.about: it.ground for it in answer.analysis.reasons}


@pytest.mark.parametrize("stem", [STEM, "据地方志记载，清代白石镇的商人经水路向外运销的主要货物是"])
@pytest.mark.parametrize("rival", ["瓷器", "有利于商品经济发展的货物"])
def test_a_note_that_states_an_option_decides(notes, stem, rival):
    answer = notes.answer(asked(stem, rival, "食盐", "茶叶", "棉布"))
    assert (answer.answer, answer.status, answer.decided_by) == ("B", "ok", "evidence")
    assert (answer.evidence[0].text, answer.evidence[0].stance) == ("白石镇的商人主要运销食盐。", "supports")


def test_a_wrong_claim_and_a_denial_refute(notes):
    answer = notes.answer(asked(STEM, "丝绸", "食盐", "铁器", "彻底垄断的货物"))
    assert stances(answer) == {"A": "refutes", "B": "supports", "C": "refutes"}
    assert grounds(answer) == {"A": "contradicted", "B": "supported", "C": "contradicted", "D": "absolute"}
    assert "误区：白石镇的商人主要运销丝绸。丝绸出自青溪村。" in [it.text for it in answer.evidence]


def test_the_false_option_is_borne_out_only_by_what_refutes_it(notes):
    question = asked("白石镇的商人主要运销的货物不包括", "食盐", "铁器")
    answer = notes.answer(question)
    assert conclude(question, replace(answer, scores={"A": 0.2, "B": 0.8})).status == "ok"
    assert conclude(question, replace(answer, scores={"A": 0.8, "B": 0.2})).status == "no_evidence"


def test_a_wrong_period_gives_both_dates(notes):
    answer = notes.answer(asked("1680年，白石镇的商人主要运销", "食盐", "红叶商会"))
    reason = answer.analysis.reasons[1]
    assert reason.ground == "wrong_period" and "1680年" in reason.text and "1905年—1911年" in reason.text
    assert [answer.evidence[at - 1].title for at in reason.evidence] == ["红叶商会"]


def test_how_early_it_can_be_is_not_which_is_earliest(notes):
    answer = notes.answer(asked("一艘载有白石镇食盐的船沉没的时间最早应为", "北宋中期", "元末明初", "明末清初"))
    assert "dated" not in grounds(answer).values() and answer.status == "no_evidence"


def test_each_statement_is_dated_by_a_sentence_about_it(notes):
    stem = "按先后排列①南港战役②东山之战③恢复在星际联盟的合法席位④西河战役⑤中岭战役"
    answer = notes.answer(asked(stem, "①②③④⑤", "②④⑤①③", "③②④⑤①", "④②⑤①③"))
    dates = [it.text.partition("：")[2] for it in answer.analysis.reasons[:5]]
    assert dates == ["1895年2月。", "1894年9月。", "1971年。", "1894年11月。", "资料中没有找到时间。"]
    assert (answer.answer, answer.status, grounds(answer)["D"]) == ("B", "ok", "wrong_order")
    assert [it.statement for it in answer.evidence] == list("①②③④")


def test_a_wrong_key_is_explained_without_inventing_support(notes):
    question = asked(STEM, "丝绸", "食盐", answer="A")
    blind = notes.answer(question)
    keyed = explain_key(question, blind)
    assert (keyed.scores, keyed.status, keyed.analysis.answer) == (blind.scores, blind.status, "A")
    assert not keyed.analysis.is_borne_out and keyed.analysis.reasons[0].casts_doubt


def test_a_readers_choice_and_citations_are_followed(notes):
    class Contrary:
        def read_all(self, items):
            for _, answer in items:
                yield replace(answer, scores={"A": 0.9, "B": 0.1}, explanation="见[1]。")

    question = asked(STEM, "丝绸", "食盐")
    first, revised = notes.answer(question), notes.answer(question, reader=Contrary())
    assert (first.status, revised.status, revised.analysis.answer) == ("ok", "no_evidence", "A")
    assert revised.evidence[int(revised.explanation[2]) - 1].text == first.evidence[0].text


def test_one_sentence_for_two_statements_is_listed_once(starter):
    answer = starter.answer(asked("《南京条约》的内容有①割让香港岛②割让台湾③协定关税④允许设厂", "①②", "①③", "②④", "③④"))
    assert stances(answer)["①"] == "supports" and all(it.statement for it in answer.evidence)
    assert [it.text for it in answer.analysis.reasons if it.about == "A"] == ["多了②，少了③。"]


@pytest.mark.parametrize("method", ["best", "paper", "bm25"])
def test_whatever_the_scores_the_contract_holds(starter, method):
    draw, questions = random.Random(0), read_questions("examples/paper.txt")
    questions += [replace(it, multi_select=True) for it in questions[:2]] * (method == "best")
    for question in questions:
        found = starter.answer(question, method)
        for _ in range(8):
            weights = [draw.random() ** 4 for _ in question.options]
            scores = {label: weight / sum(weights) for label, weight in zip(question.options, weights, strict=True)}
            answer = conclude(question, replace(found, scores=scores))
            assert conclude(question, answer) == answer
            assert len({(it.text, it.stance) for it in answer.evidence}) == len(answer.evidence)
            is_supported = any(it.option in answer.answer and it.stance == "supports" for it in answer.evidence)
            assert is_supported or answer.status == "no_evidence"
            for reason in answer.analysis.reasons:
                assert all(reason.about in answer.evidence[at - 1].about for at in reason.evidence)


@pytest.mark.parametrize(
    ("stem", "name", "meant", "not_meant"),
    [
        ("1791年，美国通过《权利法案》，它", "权利法案", "美国权利法案", None),
        ("1689年，英国通过《权利法案》，它", "权利法案", "1689年权利法案", None),
        ("1928年，苏联开始实行第一个五年计划，它", "第一个五年计划", None, "一五计划"),
        ("1953年，我国借鉴苏联经验，实行第一个五年计划，它", "第一个五年计划", "一五计划", None),
        ("美国首都华盛顿有一座纪念碑，它", "华盛顿", None, "乔治·华盛顿"),
        ("美国总统华盛顿两届任满后卸任，这", "华盛顿", "乔治·华盛顿", None),
    ],
)
def test_a_name_means_what_its_context_says(starter, stem, name, meant, not_meant):
    title = starter.answer(asked(stem, "影响深远", "毫无作用")).concept_pages.get(name)
    assert title == meant if meant else title != not_meant
