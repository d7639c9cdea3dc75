"""The reply parser and the citation check."""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gaokao_qa.answer import Evidence
from gaokao_qa.score.readers.llm.completion import ReplyError
from gaokao_qa.score.readers.llm.excerpts import check_citations
from gaokao_qa.score.readers.llm.reply import parse_reply

OPTIONS = {"A": "分封制", "B": "宗法制", "C": "郡县制", "D": "行省制"}
CASES = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text("utf-8").splitlines()]
GIVEN = [Evidence("", title, "郡县制", "notes", None, "") for title in "甲乙丙"]
LETTERS = st.sampled_from("ABCD")


def sentences(*templates):
    return st.lists(st.builds(str.format, st.sampled_from(templates), LETTERS), max_size=4).map("".join)


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_known_replies(case):
    if case["choice"]:
        assert parse_reply(case["reply"], OPTIONS).choice == case["choice"]
    else:
        with pytest.raises(ReplyError):
            parse_reply(case["reply"], OPTIONS)


def test_a_true_option_is_not_the_answer_to_a_negative_question():
    assert parse_reply("答案：B项错误。A项正确。", OPTIONS, negative=True).choice == "B"
    with pytest.raises(ReplyError):
        parse_reply("A项正确，B项错误。", OPTIONS, negative=True)


REJECTIONS = sentences("{}项错误。", "排除{}；", "不选{}，", "若选{}则不通。", "答案不是{}。", "GDP增长[1]。", "\n")


@seed(1)
@settings(max_examples=150, database=None, deadline=None)
@given(
    letter=LETTERS,
    form=st.sampled_from(["答案：{}。", "【答案】{}\n", "故选{}。", "正确答案是（{}）。", " Answer: **{}**\n"]),
    thought=sentences("答案：{}。", "故选{}。", "{}项正确。"),
    before=REJECTIONS,
    after=REJECTIONS,
)
def test_the_stated_choice_survives_thoughts_and_rejected_options(letter, form, thought, before, after):
    text = f"<think>{thought}</think>{before}{form.format(letter)}{after}"
    reply = parse_reply(text, OPTIONS)
    assert reply.choice == text[reply.position] == letter
    assert "think" not in reply.explanation
    with pytest.raises(ReplyError):
        parse_reply(f"<think>{thought}</think>{before}{after}", OPTIONS)


@seed(2)
@settings(max_examples=150, database=None, deadline=None)
@given(
    st.lists(
        st.sampled_from([*'ACEc[]{}":,-0129 \n\x1b', "郡县制", "。", "答案", "故选", "证据", "[2]", "</think>"])
    ).map("".join)
)
def test_any_reply_gives_an_option_or_an_error_and_only_valid_citations(text):
    with suppress(ReplyError):
        assert parse_reply(text, OPTIONS).choice in OPTIONS
    explanation, cited = check_citations(text, GIVEN)
    assert explanation.isprintable()
    assert {int(number) for number in re.findall(r"\[(\d{1,3})\]", explanation)} == set(range(1, len(cited) + 1))


@pytest.mark.parametrize(
    ("reply", "explanation"),
    [
        ("答案：C\n理由：废分封[1]。", "废分封[1]。"),
        ("【答案】C【解析】废分封。", "废分封。"),
        ("A项错误，故选C", "A项错误，故选C"),
        ('{"answer": "C", "reason": "\\u79e6[2]", "citations": [2, 3]}', "秦[2][3]"),
    ],
)
def test_explanations(reply, explanation):
    assert parse_reply(reply, OPTIONS).explanation == explanation


@pytest.mark.parametrize(
    ("text", "shown", "titles"),
    [
        ("郡县制一[3]二【1】三[3]", "郡县制一[1]二[2]三[1]", "丙甲"),
        ("郡县制见[2, 3]和[证据1]", "郡县制见[1][2]和[3]", "乙丙甲"),
        ("郡县制据证据3和2，[1840]年", "郡县制据证据[1][2]，[1840]年", "丙乙"),
        ("郡县制见[2-3]", "郡县制见[1][2]", "乙丙"),
        ("郡县制见[0][2][9]", "郡县制见[1]", "乙"),
        ("行郡县制。[2]废丞相。[1]", "行郡县制。[1]废丞相。", "乙"),
        ("废丞相。根据资料[3]，行郡县制。", "废丞相。根据资料[1]，行郡县制。", "丙"),
        ("行郡县制；废丞相[1]。", "行郡县制；废丞相。", ""),
    ],
)
def test_citations_are_checked_and_renumbered(text, shown, titles):
    explanation, cited = check_citations(text, GIVEN)
    assert (explanation, "".join(piece.title for piece in cited)) == (shown, titles)


def test_half_a_character_in_the_reasons_is_replaced():
    assert parse_reply(r'{"answer": "A", "reason": "甲\ud800"}', {"A": "甲", "B": "乙"}).explanation == "甲?"
