"""Papers as text: the cases in papers.toml, and generated papers."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaokao_qa.errors import InputError
from gaokao_qa.questions import parse_questions, question_from, split_options, to_record

CASES = tomllib.loads(Path(__file__).with_name("papers.toml").read_text("utf-8"))
SEEDED = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_paper(name, encoding):
    case = CASES[name]
    reading = parse_questions(case["text"].replace("\n", "\r\n").encode(encoding), "paper.txt")
    shown = [
        f"{q.id} | {q.stem} | {' '.join(q.options.values())} | {q.answer or ''}".replace("\n", "/").strip()
        for q in reading.questions
    ]
    assert shown == case["questions"]
    assert len(reading.errors) == len(case.get("errors", [])), reading.errors
    for error, expected in zip(reading.errors, case.get("errors", []), strict=True):
        line, words = expected.split(": ")
        assert str(error).startswith(f"paper.txt:{line}: ")
        assert words in str(error)
    assert [question_from(to_record(q)) for q in reading.questions] == reading.questions


def test_a_bank_keeps_the_open_questions_that_answering_skips():
    text = CASES["a whole paper"]["text"]
    assert parse_questions(text).skipped == 1
    first, _, essay = parse_questions(text, "地理.txt", need_options=False).questions
    assert (first.subject, first.type, first.multi_select) == ("history", "单项选择题", False)
    assert (essay.id, essay.options, essay.type) == (3, {}, "非选择题")
    assert essay.stem.endswith("（2）说明其影响。")
    assert essay.answer == "（1）通商。\n（2）市场扩大。"


@pytest.mark.parametrize(
    ("name", "explanations"),
    [
        ("keys after a group", ["乙合适。", "丙合适。", "甲合适。", "乙合适。"]),
        ("keys with explanations at the end, without a heading", ["乙合适。", None]),
    ],
)
def test_each_question_gets_its_own_explanation(name, explanations):
    assert [q.explanation for q in parse_questions(CASES[name]["text"]).questions] == explanations


def test_multi_select_comes_from_the_heading_and_not_from_the_key():
    assert [q.multi_select for q in parse_questions(CASES["numbers that start again"]["text"]).questions] == [
        False,
        True,
    ]
    assert not any(q.multi_select for q in parse_questions(CASES["keys inline"]["text"]).questions)


def test_word_problems_without_numbers():
    reading = parse_questions(
        "小明有3个苹果，吃了1个，还剩几个？\n一本书99页，看了90页，还剩几页？\n", need_options=False
    )
    assert [q.stem[:3] for q in reading.questions] == ["小明有", "一本书"]


def test_an_overlong_question_is_an_error():
    [error] = parse_questions(f"1. 好题 A.甲 B.乙\n2. {'长' * 20_000}\nA.甲 B.乙", "f").errors
    assert str(error).startswith("f:2: the question is longer")


def test_text_without_options_is_all_stem():
    assert split_options("A、B两地相距多远") == ("A、B两地相距多远", {})


WORDS = st.sampled_from(["秦朝", "郡县", "GDP增长", "1949年", "维生素A片", "甲地", "3.5倍", "“新政”", "①②"])
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(lambda words: "的".join(words) + "说")
QUESTIONS = st.lists(st.tuples(PHRASES, st.lists(PHRASES, min_size=2, max_size=7)), min_size=1, max_size=4)


@SEEDED
@given(
    QUESTIONS,
    st.sampled_from(["{}.", "{}．", "{}、", "({})", "（{}）", "{}. "]),
    st.sampled_from([" ", "\n", "\t", "\u3000"]),
    st.sampled_from(["\n【答案】B\n【解析】A项错误。", " 答案：B", ""]),
)
def test_a_typed_paper_reads_back(questions, label, gap, inline_key):
    text = "\n".join(
        f"{number}．问{stem}（ ）{gap}"
        + gap.join(label.format(letter) + option for letter, option in zip("ABCDEFG", options, strict=False))
        + inline_key
        for number, (stem, options) in enumerate(questions, 1)
    )
    keys = "" if inline_key else f"\n参考答案\n1-{len(questions)} {'B' * len(questions)}"
    read = parse_questions(text + keys).questions
    assert [(q.stem, list(q.options.values()), q.answer) for q in read] == [
        (f"问{stem}（ ）", options, "B") for stem, options in questions
    ]


SCRAPS = [
    *'\n\n\n ,\t|"{}[]（）()ABCD12题',
    "1.",
    "2．",
    "A.",
    "B.",
    "C.",
    "【答案】",
    "解析：",
    "参考答案",
    "题干",
    "完成1～2题",
    "一、选择题",
]


@SEEDED
@given(st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join), st.booleans())
def test_any_text_gives_questions_or_an_error_that_names_the_file(text, need_options):
    try:
        reading = parse_questions(text, "f", need_options=need_options)
    except InputError as error:
        assert str(error).startswith("f:")
    else:
        assert all(q.stem and (len(q.options) > 1 or not need_options) for q in reading.questions)


@pytest.mark.parametrize(
    ("typed", "stem"),
    [("1.5吨煤是多少千克", "1.5吨煤是多少千克"), ("3.25+1等于", "3.25+1等于"), ("1.5月4日发生了", "5月4日发生了")],
)
def test_a_lone_question_keeps_its_opening_decimal(typed, stem):
    assert [it.stem for it in parse_questions(f"{typed}\nA.甲 B.乙").questions] == [stem]
