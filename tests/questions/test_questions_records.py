"""JSON, JSON Lines, XML and single records."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question, parse_questions, question_from, read_file, read_questions, to_record

GOOD = {"id": "q1", "stem": "秦朝实行", "options": {"A": "分封制", "B": "郡县制"}, "answer": "B"}
READ = Question("秦朝实行", {"A": "分封制", "B": "郡县制"}, "q1", "B")
LINE = json.dumps(GOOD, ensure_ascii=False)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (LINE, 1),
        (f"```json\n[{LINE}]\n```", 1),
        (f"// exported\n{LINE}\n{LINE}", 2),
        (json.dumps(GOOD, indent=2), 1),
        (f"\ufeff{LINE}\r\n\r\n{LINE}\r\n", 2),
        (json.dumps([GOOD, GOOD], indent=2), 2),
        (json.dumps(GOOD, indent=2) + "\n" + json.dumps(GOOD, indent=2), 2),
        (json.dumps({"questions": [GOOD, GOOD]}), 2),
        (f'{{"data": [\n{LINE},\n{LINE}\n]}}', 2),
    ],
)
def test_json_layouts(text, count):
    reading = parse_questions(text.encode())
    assert (reading.questions, reading.errors) == ([READ] * count, [])


@pytest.mark.parametrize(
    "record",
    [
        {"question": "秦朝实行", "options": ["(A)分封制", "(B)郡县制"], "label": "B", "answer": None, "passage": None},
        {"question": "1．（4分）秦朝实行\nA．分封制 B．郡县制\n", "answer": ["B"]},
        {"question": "秦朝实行", "choices": ["分封制", "郡县制"], "answer": 1},
        {"题干": "秦朝实行", "选项A": "分封制", "选项B": "郡县制", "答案": "郡县制"},
        {"stem": "秦朝实行", "options": {"b": "郡县制", "a": "分封制"}, "answer": "ｂ"},
        {"stem": "秦朝实行", "options": ["分封制", "郡县制【答案】B"]},
        {
            "problem": "秦朝实行",
            "answer_option_list": [[{"aoVal": "A", "content": "分封制 "}], [{"aoVal": "B", "content": "郡县制 "}]],
            "answer_value": "B",
        },
    ],
)
def test_record_shapes(record):
    question = question_from(record)
    assert (question.stem, question.options, question.answer) == (READ.stem, READ.options, "B")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"stem": "秦', "not valid JSON"),
        ("7", "expected an object"),
        ('{"options": ["甲", "乙"]}', "no stem"),
        ('{"stem": "秦", "options": ["甲"]}', "only one option"),
        ('{"stem": "秦", "options": 5}', "must be a list"),
        ('{"stem": "秦", "options": {"A": "甲", "C": "乙"}}', "without a gap"),
        ('{"stem": "秦", "options": ["甲", null]}', "option B is empty"),
        ('{"stem": "秦", "options": ["甲", "乙"], "id": [1]}', "the id"),
        ('{"stem": "\\ud800", "options": ["甲", "乙"]}', "surrogate"),
        pytest.param(json.dumps(GOOD | {"stem": "长" * 10_001}), "longer than", id="long"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_read(line, reason):
    reading = parse_questions(f"{LINE}\n\n{line}\n{LINE}", "bank.jsonl")
    assert reading.questions == [READ, READ]
    [error] = map(str, reading.errors)
    assert error.startswith("bank.jsonl:3: ")
    assert reason in error


def test_a_bad_record_in_a_list_is_named_by_its_first_line(tmp_path):
    path = tmp_path / "bank.json"
    path.write_text(json.dumps({"example": [GOOD, {"stem": "秦"}]}, indent=1))
    assert read_file(path).questions == [READ]
    with pytest.raises(InputError, match=r"bank\.json:12: no options"):
        read_questions(path)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "no question found"),
        (b"[]", "no question found"),
        ("今天天气很好。".encode(), "no question found"),
        (b"%PDF-1.7", "a PDF"),
        (b"\xd0\xcf\x11\xe0", "save it as .docx or .xlsx"),
        (b"PK\x03\x04", "damaged"),
        (b"\x89PNG\0\0", "not text"),
        (b"<questionlist><question>", "not valid XML"),
    ],
)
def test_unreadable_files(data, reason):
    with pytest.raises(InputError, match=f"^f:.*{reason}"):
        parse_questions(data, "f")


def test_ids_keep_their_type_or_are_positions():
    records = [GOOD | {"id": 0}, GOOD | {"id": "007"}, GOOD | {"id": None}, GOOD | {"id": 9.0}]
    assert [q.id for q in parse_questions(json.dumps(records)).questions] == [0, "007", 3, 9]


def test_a_shared_stem_record_gives_each_part_its_key():
    text = "某镇产茶．据此完成 4～5 题．\n4．（4 分）气候（ ） A．湿 B．干\n5．（4 分）地形（ ） A．沙漠 B．丘陵\n"
    record = {"question": text, "answer": ["A", "B"], "analysis": "多雨。故选：A。\n多山。故选：B。", "index": 7}
    first, second = parse_questions(json.dumps({"keywords": "Geography_MCQs", "example": [record]})).questions
    assert (first.id, first.answer, second.id, second.answer) == ("7-1", "A", "7-2", "B")
    assert second.stem == "某镇产茶．据此完成 4～5 题．\n地形（ ）"
    assert (second.explanation, second.subject) == ("多山。故选：B。", "geography")
    with pytest.raises(InputError, match="expected one question"):
        question_from(record)


def test_listed_sub_questions_share_their_passage():
    record = {"passage": "某镇产茶。", "questions": [{"question": "气候", "options": ["湿", "干"]}, GOOD]}
    assert [(q.id, q.stem) for q in parse_questions(json.dumps(record)).questions] == [
        ("1-1", "某镇产茶。\n气候"),
        ("q1", "某镇产茶。\n秦朝实行"),
    ]


def test_gkmc_paragraphs_are_gold_pages():
    paragraphs = [{"p_id": 12, "content": "茶喜湿。"}]
    record = {
        "scenario": "产茶。",
        "question": "气候",
        "A": "湿",
        "B": "干",
        "paragraph_a": paragraphs,
        "paragraph_b": paragraphs,
    }
    question = question_from(record)
    assert (question.stem, question.gold_pages) == ("产茶。\n气候", ("12",))
    assert question.extra == {"paragraphs": {"12": "茶喜湿。"}}


def test_gkhmc():
    xml = """<questionlist><question id="0"><questiontype><type>EntityQuestion</type></questiontype>
    <description>秦朝实行</description><candidates><candidate value="0">A.分封制</candidate>
    <candidate value="1">B.郡县制</candidate></candidates></question></questionlist>"""
    expected = Question(READ.stem, READ.options, "gkhmc-0", "B", "history", type="Entity")
    assert parse_questions(xml).questions == [expected]


def test_word_problems_are_read_for_banks_only():
    text = '{"grade": 2, "input": "3.5米剪去1米，剩几米？", "golden": "2.5", "num_digits": 2}'
    [question] = parse_questions(text, need_options=False).questions
    assert question == Question("3.5米剪去1米，剩几米？", {}, answer="2.5", extra={"grade": 2, "num_digits": 2})
    with pytest.raises(InputError, match="no options"):
        parse_questions(text)


SEEDED = settings(derandomize=True, deadline=None, max_examples=100, database=None)
TEXT = st.text("秦汉 AB.、1\n图", min_size=1, max_size=8).map(str.strip).filter(bool)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["A", "B", "", "text"]), inner),
    max_leaves=5,
)


@SEEDED
@given(
    st.builds(
        Question,
        TEXT,
        st.fixed_dictionaries({"A": TEXT, "B": TEXT}),
        id=st.integers() | TEXT,
        answer=st.sampled_from([None, "A", "B"]),
        gold_pages=st.lists(TEXT, max_size=2).map(tuple),
        difficulty=st.sampled_from([None, 0.0, 0.3, 4.0]),
        needs_figure=st.booleans(),
        multi_select=st.booleans(),
        extra=st.dictionaries(st.sampled_from(["stem", "points", "x"]), st.integers()),
    )
)
def test_a_record_reads_back_equal(question):
    assert parse_questions(json.dumps(to_record(question))).questions == [question]


@SEEDED
@given(st.dictionaries(st.sampled_from([*GOOD, "difficulty", "正确率", "questions", "paragraph_a", "extra"]), VALUES))
def test_values_of_any_type_raise_only_input_errors(changes):
    try:
        assert len(question_from(GOOD | changes).options) > 1
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize(
    "unit", ["A.", "A. x B. y ", "1.", "（", " ", "答案：", "1.A ", "1. 题\n", "完成1～", "A.甲\n", "下列图"]
)
def test_repetitive_text_takes_linear_time(unit):
    start = time.process_time()
    text = f"1. 好题 A.甲 B.乙\n\n2. 长{unit * (40_000 // len(unit))}\nA.甲 B.乙"
    assert parse_questions(text).questions[0].stem == "好题"
    assert time.process_time() - start < 2


def test_standard_input_is_read_without_loading_the_office_libraries():
    code = "import sys; from gaokao_qa.questions import *;"
    code += "print(read_questions('-')[0].id, {'docx', 'openpyxl'} & {*sys.modules})"
    done = subprocess.run([sys.executable, "-c", code], input=LINE.encode(), capture_output=True, check=True)
    assert done.stdout.split() == [b"q1", b"set()"]


@pytest.mark.skipif("GAOKAO_QA_DATA" not in os.environ, reason="GAOKAO_QA_DATA does not name the data folder")
@pytest.mark.parametrize(
    ("path", "count", "errors", "subject"),
    [
        ("questions/agieval/gaokao-geography.jsonl", 199, 0, "geography"),
        ("questions/cmmlu/world_history.csv", 161, 0, "history"),
        ("questions/gaokao-bench/2010-2022_Biology_MCQs.json", 150, 0, "biology"),
        ("questions/gaokao-bench/2010-2022_Geography_MCQs.json", 95, 0, "geography"),
        ("questions/gaokao-bench/2010-2022_Political_Science_MCQs.json", 320, 0, "politics"),
        ("questions/gkhmc/Gaokao744.xml", 744, 0, "history"),
        ("questions/gkmc/dataset.json", 1600, 0, "geography"),
        ("questions/qs-a.jsonl", 163, 0, "history"),
        ("questions/qs-b.jsonl", 136, 0, "history"),
        ("banks/tal-scq5k/train.jsonl", 2994, 6, "math"),
    ],
)
def test_published_data_sets(path, count, errors, subject):
    reading = read_file(Path(os.environ["GAOKAO_QA_DATA"], path))
    assert (len({q.id for q in reading.questions}), len(reading.questions), len(reading.errors)) == (
        count,
        count,
        errors,
    )
    assert all(q.subject == subject and q.answer in q.options for q in reading.questions)
    assert subject == "math" or all(len(q.options) == 4 for q in reading.questions)
