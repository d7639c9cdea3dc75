"""Files of problems, the `solve` command and evaluation."""

import json

import docx
import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from gaokao_qa.cli.solve import solve
from gaokao_qa.errors import InputError
from gaokao_qa.solver import evaluate_files, is_math_file, read_examples
from gaokao_qa.solver.datasets import json_records

PEARS = "有9个梨，吃了4个，还剩几个？"
app = typer.Typer()
app.command()(solve)


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin)


def write(path, *records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return path


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.dictionaries(st.text(max_size=4), st.text(max_size=8) | st.integers(), max_size=3), max_size=4))
def test_every_json_layout_gives_the_same_records(records):
    assert list(json_records("\n".join(map(json.dumps, records)))) == list(enumerate(records, 1))
    assert [record for _, record in json_records(json.dumps(records, indent=2))] == records


def test_text_argument():
    assert run(PEARS).stdout.startswith("9-4 = 5 个  (rule, confidence ")
    assert json.loads(run("x+y=5; x-y=1", "--json").stdout)["answer"] == [3, 2]


def test_plain_text_from_windows_on_standard_input():
    result = run("-", "--json", stdin=f"1、{PEARS}\r\n\r\n2、你好\r\n".encode("gb18030"))
    assert [(row["id"], row["answer"]) for row in map(json.loads, result.stdout.splitlines())] == [(1, 5), (2, None)]
    assert result.exit_code == 0


def test_bad_records_are_named_and_the_rest_answered(tmp_path):
    path = tmp_path / "problems.jsonl"
    path.write_text(f'{{"id": "a", "text\n{{"id": "b"}}\n{{"id": "c", "text": "{PEARS}"}}\n', "utf-8")
    result = run(path, "--json")
    assert result.exit_code == 1
    assert [line.split(": ")[0] for line in result.stderr.splitlines()] == [f"{path}:1", f"{path}:2"]
    assert json.loads(result.stdout).items() >= {"id": "c", "answer": 5, "equation": "9-4"}.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["第2章.txt"], "No such file"), (["a.csv"], "No such file"), ([PEARS, "--method", "x"], "choose from")],
)
def test_bad_arguments(arguments, message):
    error = run(*arguments).exception
    assert isinstance(error, InputError) and message in str(error)


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"text": PEARS, "answer": "1((1)/(2))", "equation": "9-4"}, [1.5]),
        ({"original_text": PEARS, "ans": [3, 2.5], "equation": "x + y = 5.5 ; x - y = 0.5"}, [3, 2.5]),
        ({"input": PEARS, "golden": "75%"}, [0.75]),
        ({"text": PEARS, "answer": 2.5e20}, [25 * 10**19]),
        ({"text": PEARS, "answer": "5个"}, [5]),
        ({"text": PEARS, "equation": "x+4=9"}, [5]),
    ],
)
def test_solved_formats(tmp_path, record, expected):
    path = write(tmp_path / "solved.jsonl", record)
    assert is_math_file(path)
    assert list(read_examples(path)[0].answers) == expected


def test_questions_are_not_math_files(tmp_path):
    assert not is_math_file(write(tmp_path / "q.jsonl", {"text": PEARS, "options": ["5", "6"], "answer": "A"}))
    assert not is_math_file(tmp_path / "absent.json")


def test_a_bad_key_names_its_line(tmp_path):
    path = write(tmp_path / "solved.jsonl", {"text": PEARS, "answer": 5}, {"text": PEARS, "answer": "不知道"})
    with pytest.raises(InputError, match=r"solved\.jsonl:2: the answer"):
        read_examples(path)


def test_evaluation_tells_right_lucky_wrong_and_declined_apart(tmp_path):
    keys = [{"equation": "9-4"}, {"equation": "4+1"}, {"equation": "9+4"}, {"text": "你好", "equation": "1"}]
    path = write(tmp_path / "solved.jsonl", *({"text": PEARS} | key for key in keys))
    results, rows = evaluate_files([path], ["classifier"])
    figures = json.loads(json.dumps(results))[str(path)]["classifier"]
    assert (figures["answer_accuracy"], figures["equation_accuracy"], figures["answered"]) == (0.5, 0.25, 0.75)
    assert rows[1][:7] == ["solved.jsonl", "classifier", "4", "50.0%", "15.0%-85.0%", "25.0%", "75.0%"]


WORKSHEET = [
    "三年级数学练习",
    "一、填空题",
    "3. 3米5厘米=（ ）厘米",
    "二、应用题（每题5分）",
    "4．有26个苹果，每盘放4个，",
    "可以放几盘？还剩几个？",
    "5. 食堂有大米85千克，吃了27千克，还剩（ ）千克",
    "A. 112 B. 58 C. 68 D. 48",
]


def solved(path):
    return [(row["id"], row["answer"]) for row in map(json.loads, run(path, "--json").stdout.splitlines())]


def test_a_worksheet_keeps_its_numbers(tmp_path):
    document = docx.Document()
    for line in WORKSHEET:
        document.add_paragraph(line)
    document.save(tmp_path / "sheet.docx")
    (tmp_path / "sheet.txt").write_text("\n".join(WORKSHEET), "utf-8")
    assert solved(tmp_path / "sheet.docx") == solved(tmp_path / "sheet.txt") == [(3, 305), (4, [6, 2]), (5, 58)]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("sheet.csv", f"题号,题目\n7,{PEARS}\n", [(7, 5)]),
        ("lines.txt", f"{PEARS}\n1.5米的绳子用去1米，还剩几米？\n3.5+2\n", [(1, 5), (2, 0.5), (3, 5.5)]),
        ("lines.txt", f"(4) {PEARS}\n(5) 3+4=\n", [(4, 5), (5, 7)]),
    ],
)
def test_tables_and_plain_lines(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text, "utf-8")
    assert solved(tmp_path / name) == expected
