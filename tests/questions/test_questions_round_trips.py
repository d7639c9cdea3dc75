"""Questions laid out as papers, printed or exported, and read back."""

import io
import random
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from questions.layouts import essence, lay_out

from gaokao_qa.bank.exporting import EXPORT_SUFFIXES, SUFFIXES, bank_bytes
from gaokao_qa.export import Section, paper_document
from gaokao_qa.questions import Question, parse_questions, read_questions
from gaokao_qa.questions.passages import together
from gaokao_qa.questions.question import Picture

BANK = read_questions(Path(__file__).parents[2] / "examples/bank.csv", need_options=False)
CHOICES = [it for it in BANK if it.is_single_choice and it.answer]
GROUP = parse_questions(
    "某镇产茶。据此完成7～8题。\n7. 气候是 A.湿 B.干 C.冷\n8. 地形是 A.丘陵 B.沙漠 C.冰原"
).questions


def assert_reads_back(questions, seed):
    some = random.Random(seed).sample(questions, 8)
    text, layout = lay_out(some, seed)
    reading = parse_questions(text)
    assert (list(map(essence, reading.questions)), reading.errors) == (list(map(essence, some)), []), layout
    assert [question.id for question in reading.questions] == list(range(1, 9)), layout


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_any_layout_reads_back(first):
    for seed in range(first, first + 100):
        assert_reads_back(CHOICES, seed)


def printed(*questions):
    paragraphs = paper_document("", [Section("", questions)]).paragraphs
    return [it.text for it in paragraphs if not it.text.startswith("A")]


def test_a_passage_is_printed_once_with_its_new_numbers():
    other = Question("别的题", {"A": "甲", "B": "乙"})
    assert printed(other, *GROUP) == ["1．\t别的题", "某镇产茶。据此完成2～3题。", "2．\t气候是", "3．\t地形是"]
    assert printed(GROUP[1]) == ["某镇产茶。据此完成第1题。", "1．\t地形是"]
    assert together([GROUP[0], other, GROUP[1]]) == [*GROUP, other]


def test_an_edited_stem_leaves_its_group():
    assert printed(replace(GROUP[0], stem="改过的题")) == ["1．\t改过的题"]


AWKWARD = [
    Question("某港结冰。\n港口在", {"A": "=北方", "B": "A、B两地"}, "007", "A", passage="某港结冰。", lesson="h1.3"),
    Question(
        "某港结冰。\n封冻期在", {"A": "0.50", "B": "1/2", "C": "无"}, 99, "AC", passage="某港结冰。", multi_select=True
    ),
    Question(
        "1.5米的绳子，选 A. 剪 B. 折", {}, 100, "A", knowledge_points=("夏、商", "周"), extra={"x": [1], "题干": "旧"}
    ),
    Question("如图，甲地是", {"A": "山", "B": "海"}, 101, subject="chinese", extra={"source": "期中", "备注": "甲"}),
]


@pytest.mark.parametrize("suffix", EXPORT_SUFFIXES)
def test_an_export_reads_back_equal(suffix):
    questions = [*BANK, *AWKWARD]
    reading = parse_questions(bank_bytes(questions, suffix), need_options=False)
    assert (reading.questions, reading.errors, reading.notices) == (questions, [], [])
    assert [it.passage for it in reading.questions] == [it.passage for it in questions]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_keeps_pictures(suffix):
    from PIL import Image

    Image.frombytes("L", (200, 200), random.Random(0).randbytes(40_000)).save(file := io.BytesIO(), "png")
    pictures = (Picture(file.getvalue(), "image/png"), Picture(b"", ""))
    question = Question("甲地是\n[图]", {"A": "[图]", "B": "海"}, needs_figure=True, pictures=pictures)
    assert parse_questions(bank_bytes([question], suffix)).questions == [question]


def test_an_exported_workbook_has_chinese_headings():
    sheet = openpyxl.load_workbook(io.BytesIO(bank_bytes(BANK, ".xlsx"))).active
    assert [cell.value for cell in sheet[1]][:10] == ["编号", "学科", "题型", "题干", *"ABCD", "答案", "解析"]
    assert sheet["B2"].value == "历史"
