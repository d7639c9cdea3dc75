"""Marking, response sheets and the analysis."""

import io
import json
from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.text import Text
from typer.testing import CliRunner

from gaokao_qa import InputError, Question
from gaokao_qa.cli import app
from gaokao_qa.exam.analysis import analyse_scripts
from gaokao_qa.exam.class_list import read_class_list
from gaokao_qa.exam.marking import Script, credit, earned, kind_of
from gaokao_qa.exam.report import DRAWINGS, report_files, tables
from gaokao_qa.exam.sheet import read_sheet
from gaokao_qa.exam.statistics import fit_item_response
from gaokao_qa.export import table_bytes

EXAMPLES = Path(__file__).parents[2] / "examples"
PAPER = [
    Question("秦朝在地方上全面推行（ ）", {"A": "分封制", "B": "郡县制", "C": "行省制"}, 1, "B", lesson="h1.3"),
    Question("唐朝的选官制度是", {"A": "科举制", "B": "察举制", "C": "世官制"}, 2, "A", lesson="h1.7"),
    Question("属于四大发明的有", {"A": "火药", "B": "瓷器", "C": "指南针"}, 3, "AC", extra={"points": 4}),
]
EXPECTED = [("007", "甲", ["B", "A", "AC"]), ("008", "乙", ["C", "", "A"])]
SHEETS = {
    "plain": "学号,姓名,1,2,3\n007,甲,B,A,AC\n008,乙,C,,A\n制表人：某老师\n```",
    "typed": "高一（3）班\n\n姓 名\t考号\t第1题\t第２题\t第3题\t总分\n"
    "甲\t007\tｂ\t a \tC，a\t6\n\n乙\t008\tC.\t-\tＡ\t2\n平均分\t\t\t\t\t4",
    "other order": "序号;Q3;Q2;Q1;学号;姓名\n;AC;A;B;;答案\n1;CA;A;B;007;甲\n2;A;未答;C;008;乙",
    "string": '学号,姓名,答案\n007,甲,ba(ac)\n008,乙,"C,,A"',
    "string in groups": "学号,姓名,作答\n007,甲,B A AC\n008,乙,1-2 C_ 3-3 A",
    "问卷星 texts": "序号,提交答卷时间,来自IP,1、您的姓名：,2、你的学号,3、班级,"
    "4、秦朝在地方上全面推行,5、唐朝的选官制度是,"
    "6、属于四大发明的有(多选),总分\n"
    "1,2027/1/4 9:00,x,甲,007,3,B.郡县制,科举制,A.火药┋C.指南针,6\n2,,x,乙,008,3,C、行省制,(空),火药,2",
    "问卷星 a column an option": "姓名,学号,3、秦朝在地方上全面推行,4、唐朝的选官制度是,"
    "5、(A.火药),5、(B.瓷器),5、(C.指南针)\n"
    "甲,007,2,1,1,0,1\n乙,008,3,-2,1,0,0",
    "问卷星 second numbers": "1、学号,2、姓名,3、第1题,4、第2题,5、第3题\n007,甲,B,A,AC\n008,乙,C,,A",
    "texts with commas": '学号,姓名,单选1,单选2,多选3\n007,甲,郡县制,A,"A.火药, C.指南针"\n008,乙,C,,火药',
    "under a group's heading": "学号,姓名,选择题,,\n,,1,2,3\n007,甲,B(1分),A√,AC\n008,乙,C（0）,,A",
    "above 得分 and 作答": "学号,姓名,1,,2,,3,\n,,得分,作答,得分,作答,得分,作答\n"
    "007,甲,1,B,1,A,4,AC\n008,乙,0,C,0,,2,A",
    "a heading a class": "学号,姓名,1,2,3\n007,甲,B,A,AC\n二班\n姓名,学号,3,2,1\n乙,008,A,,C\n丙,009,请假,,",
    "figures below": "序号,学号,姓名,1,2,3\n正确答案,,,B,A,AC\n1,007,甲,B,A,AC\n2,008,乙,C,,A\n"
    "3,,,,,\n,,答对人数,1,1,1",
    "decimal numbers": "姓名,学号,1,2,3\n甲,007,2.0,1.0,13\n乙,008,3.0,,1.0",
    "问卷星 numbers": "姓名,学号,1,2,3\n甲,007,2,1,1┋3\n乙,008,3,-2,1",
}


def read(text, paper=PAPER):
    return read_sheet(text if isinstance(text, bytes) else text.encode("gb18030"), "sheet", paper)


def scripts_of(sheet):
    assert sheet.errors == []
    return [(it.id, it.name, it.responses) for it in sheet.scripts]


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_as_teachers_save_it(name):
    assert scripts_of(read(SHEETS[name])) == EXPECTED


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("姓名,1,2,3\n甲,1,1,4\n乙,0,1,2", [[1, 1, 4], [0, 1, 2]]),
        ("姓名,第1题得分,第2题得分,第3题得分\n甲,1,1,2", [[1, 1, 2]]),
        ("姓名,1,2,3\n甲,√,×,√", [[1, 0, 4]]),
    ],
)
def test_a_sheet_that_is_already_marked(text, points):
    assert [earned(PAPER, script) for script in read(text).scripts] == points


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("姓名,1,2,3\n甲,3,3,4\n乙,0,3,2", "question 1 is worth 1, not 3"),
        ("姓名,1,2,3,姓名,1,2,3\n甲,B,A,AC,乙,C,A,A", "side by side"),
    ],
)
def test_a_sheet_that_would_be_marked_wrongly_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_who_a_row_is():
    sheet = read("班级,座号,姓名,1,2,3\n1,1,甲,B,A,A\n2,1,乙,B,A,A\n2,2.02401E+11,丙,B,A,A\n,,,B,A,AC")
    assert [(it.line, it.code) for it in sheet.errors] == [(4, "rounded_id"), (5, "nameless")]


@pytest.mark.parametrize(
    "text",
    [
        "高一(3)班名单\n张　三\n李四 女\n王五\n合计：3人",
        "张三 李四 王五",
        '```\n"姓名"\t"性别"\n"张三"\t"男"\n"李四"\t"女"\n"王五"\t"男"\n```',
        "1.张三 2.李四 3.王五",
        "姓名\t性别\t姓名\t性别\n张三\t男\t王五\t男\n李四\t女",
    ],
)
def test_a_list_of_names(text):
    assert read_class_list(text) == [("", "张三"), ("", "李四"), ("", "王五")]


def test_a_workbook_keeps_zeros_that_only_its_format_shows():
    book = openpyxl.Workbook()
    for row in (["学号", "姓名", 1, 2, 3], [7, "甲", "B", "A", "AC"], [8, "乙", "C", None, "A"]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "000"
    book.save(stream := io.BytesIO())
    assert scripts_of(read(stream.getvalue())) == EXPECTED


@given(
    st.lists(st.lists(st.sampled_from(["", "A", "B", "C", "AC"]), min_size=3, max_size=3), min_size=1), st.booleans()
)
def test_columns_and_strings_read_back(responses, as_string):
    cells = [
        ["".join(f"({it})" if len(it) > 1 else it or "-" for it in row)] if as_string else row for row in responses
    ]
    header = ["学号", *(["答案"] if as_string else "123")]
    sheet = read(table_bytes(header, ([f"0{at}", *row] for at, row in enumerate(cells)), ".csv"))
    assert [row for *_, row in scripts_of(sheet)] == responses


def test_what_is_doubtful_is_named_and_the_rest_is_marked():
    sheet = read("学号,姓名,答案\n1,甲,BA\n2,乙,BAE\n2,丙,BAC\n4,丁,缺考")
    assert [(it.line, it.code) for it in sheet.errors] == [(2, "wrong_length"), (3, "no_such_option"), (4, "twice")]
    assert ([it.name for it in sheet.scripts], sheet.absent) == (["乙", "丙"], ["丁"])
    for text, message in (("学号,1,2\n1,A,B", "sheet:1: no column for question 3"), ("甲,A,B", "no row of headings")):
        with pytest.raises(InputError, match=message):
            read(text)


@pytest.mark.parametrize(
    ("key", "stated", "response", "share"),
    [
        ("对", None, "√", 1),
        ("F", "判断题", "正确", 0),
        ("郡县制", None, " 郡縣制。", 1),
        ("秦始皇|嬴政；前221年", "填空题", "嬴政;前２２１年", 1),
        ("火药；指南针", None, "火药 瓷器", 0.5),
        ("火药", None, "火药；瓷器；纸", 0),
        ("1/2", None, "0.50", 1),
        ("Aa", "填空", "aa", 0),
        ("|x|+1", "填空", "x", 0),
        ("略", "论述题", "我认为", None),
        ("略", "论述题", " ", 0),
    ],
)
def test_written_answers(key, stated, response, share):
    assert credit(Question("题", {}, answer=key, type=stated), response) == share


def test_partial_credit_and_double_marks():
    assert [credit(PAPER[2], it) for it in ("AC", "A", "AB", "ABC", "")] == [1, 0.5, 0, 0, 0]
    assert credit(PAPER[0], "AB") == 0 and kind_of(PAPER[2]) == "multi"


def test_the_figures_by_hand():
    paper = [*PAPER, Question("论述", {}, 4, extra={"points": 10})]
    rows = [["B", "A", "AC", "…"], ["B", "A", "A", ""], ["B", "C", "B", ""], ["A", "", "", ""]]
    found = analyse_scripts(paper, [Script(str(at), "", row) for at, row in enumerate(rows)])
    assert [(it.score, it.rank) for it in found.students] == [(6, 1), (4, 2), (1, 3), (0, 4)]
    assert [it.correct_rate for it in found.items[:3]] == [0.75, 0.5, 0.25] and found.items[3].unmarked == 1
    assert found.reliability == pytest.approx(3 / 2 * (1 - (3 + 4 + 3) / 16 / 1.25))
    assert found.items[1].discrimination == pytest.approx(np.corrcoef([1, 1, 0, 0], [5, 3, 1, 0])[0, 1], abs=1e-4)
    assert (found.mastery, found.students[2].mastery) == ({"h1.3": 0.75, "h1.7": 0.5}, {"h1.3": 1, "h1.7": 0})


@pytest.mark.parametrize("students", [0, 1, 60])
def test_a_class_without_spread_has_a_report_in_which_names_stay_text(students):
    found = analyse_scripts(PAPER, [Script("007", "=<b>1", ["B", "A", "AC"])] * students)
    files = report_files(found, "<i>")
    assert found.reliability is None and b"<b>" not in files["report.html"] and b"<i>" not in files["report.html"]
    if students:
        row = openpyxl.load_workbook(io.BytesIO(files["results.xlsx"]))["成绩"][2]
        assert [(cell.value, cell.data_type) for cell in row[1:3]] == [("007", "s"), ("=<b>1", "s")]


def test_the_command(tmp_path):
    files = [str(EXAMPLES / name) for name in ("paper.txt", "responses.csv")]
    result = CliRunner().invoke(app, ["mark", *files, "--json", "--report", str(tmp_path)])
    found = json.loads(result.stdout)
    assert [(it["id"], it["score"]) for it in found["students"]][:3] == [("001", 6), ("002", 5), ("003", 4)]
    assert [found["items"][0][name] for name in ("id", "correct_rate", "suspect_key")] == [1, 0.6, None]
    assert "各课掌握" in (tmp_path / "report.html").read_text("utf-8")
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}
    assert "KR-20" in CliRunner().invoke(app, ["mark", *files]).stdout


@pytest.mark.parametrize(
    ("name", "model"), [("LSAT7_2PL", "2pl"), ("LSAT7_1PL_common_slope", "rasch"), ("LSAT6_Rasch", "rasch")]
)
def test_estimates_agree_with_mirt(data, name, model):
    reference = json.loads((data / "responses/reference.json").read_text())[name]
    fit = fit_item_response(np.loadtxt(data / f"responses/{name[:5]}.csv", delimiter=",", skiprows=1), model)
    assert fit.intercepts == pytest.approx(reference["d"], abs=0.005)
    assert fit.slopes == pytest.approx(reference.get("a") or reference["latent_variance"] ** 0.5, abs=0.005)


def test_sat12s_miskeyed_item_is_the_one_flagged(data):
    keys = json.loads((data / "responses/reference.json").read_text())["SAT12"]["key"]
    paper = [
        Question("题", dict(zip("ABCDE", "甲乙丙丁戊", strict=True)), at, "ABCDE"[key - 1])
        for at, key in enumerate(keys, 1)
    ]
    found = analyse_scripts(paper, read((data / "responses/SAT12_choices.csv").read_bytes(), paper).scripts)
    assert [(it.id, it.suspect_key) for it in found.items if it.suspect_key] == [(32, "C")]
    assert (len(found.students), found.model) == (600, "2pl")


def test_a_copied_sheet_is_named_but_two_classes_may_share_numbers():
    def errors_in(*classes):
        book = openpyxl.Workbook()
        for students in classes:
            sheet = book.create_sheet()
            for row in (["座号", "姓名", 1, 2, 3], *([*student, "B", "A", "AC"] for student in students)):
                sheet.append(row)
        book.save(stream := io.BytesIO())
        return list(map(str, read(stream.getvalue()).errors))

    first = [(1, "甲"), (2, "乙")]
    assert errors_in(first, [(2, "丙"), (3, "丁")]) == []
    assert errors_in(first, first[:1]) == [
        "sheet:2: student 1 is also on line 2 of another sheet; both rows were marked"
    ]


def paper_with(tmp_path, keys):
    path = tmp_path / "paper.txt"
    stems = ("秦朝实行", "唐朝实行", "元朝实行")
    path.write_text("".join(f"{at}.{it}\nA.郡县制 B.行省制\n" for at, it in enumerate(stems, 1)) + keys, "utf-8")
    return str(path)


def test_a_question_with_a_bad_key_counts_for_nobody(tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("姓名,答案\n甲,AAB\n乙,BBB", "utf-8")
    result = CliRunner().invoke(app, ["mark", paper_with(tmp_path, "1.A 2.D 3.B"), str(sheet), "--json"])
    found = json.loads(result.stdout)
    assert ([it["score"] for it in found["students"]], [it["id"] for it in found["items"]]) == ([2, 1], [1, 3])
    assert result.exit_code == 1 and "Question 2 counts for nobody" in result.stderr
    for keys, reason in (("1.A 2.A 3.B 4.A", "question 4, which was not found"), ("1-3 AB", "2 keys are listed")):
        result = CliRunner().invoke(app, ["mark", paper_with(tmp_path, keys), str(sheet), "--json"])
        assert not result.stdout and reason in f"{result.stderr}{result.exception}"


@pytest.mark.parametrize(("keys", "added"), [("1.A 2.D 3.B", 3), ("1.A 2.A 3.B 4.A", 0)])
def test_a_bad_key_does_not_stop_an_import_but_a_missing_question_does(tmp_path, keys, added):
    database = ["--database", str(tmp_path / "bank.sqlite")]
    result = CliRunner().invoke(app, ["bank", "import", paper_with(tmp_path, keys), *database])
    assert (result.exit_code == 0) == bool(added) and "paper.txt:" in result.stderr
    assert CliRunner().invoke(app, ["bank", "find", *database]).stdout.count("朝实行") == added


def test_an_essay_has_a_score_rate_and_no_correct_rate():
    essay = Question("简述商鞅变法的影响。", {}, type="简答题", extra={"points": 10})
    analysis = analyse_scripts([essay], [Script("1", "甲", ["…"], {0: 4}), Script("2", "乙", ["…"], {0: 6})])
    row = dict(zip(*tables(analysis)["试题分析"], strict=True))
    assert (row["正确率"], row["得分率"]) == (None, 0.5)


def test_no_label_of_the_scatter_plot_covers_another():
    questions = [Question("题", {"A": "甲", "B": "乙"}, number, "A") for number in range(1, 25)]
    draw = np.random.default_rng(0)
    scripts = [Script(str(at), "生", list(draw.choice(["A", "B"], 8)) * 3) for at in range(30)]  # three dots a place
    axes = Figure(layout="constrained").subplots()
    list(DRAWINGS.values())[1](axes, analyse_scripts(questions, scripts))
    axes.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in axes.texts]  # without their leader lines
    assert len(boxes) == len(questions)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
