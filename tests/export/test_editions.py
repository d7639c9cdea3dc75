import io
import re

import docx
import lxml.html
import openpyxl
import pytest
from typer.testing import CliRunner

from gaokao_qa.cli import app
from gaokao_qa.explain.keycheck import measured
from gaokao_qa.questions import read_file

OWN = "郡守由皇帝任免，不得世袭。"
PAPER = f"""24．秦统一后，李斯反对再封子弟为王。秦始皇采纳他的意见，在全国推行了
A．分封制 B．郡县制 C．行省制 D．郡国并行制
【答案】B
【解析】{OWN}
25．这道题少了一个选项
A．甲 B． C．丙 D．丁
26．1895年，清政府被迫割让台湾，并允许日本在通商口岸开设工厂。这些条款出自
A．《南京条约》 B．《北京条约》 C．《马关条约》 D．《辛丑条约》
【答案】A
27．纸的改进者是
A．屈原 B．张衡 C．蔡伦 D．郦道元
"""
VERDICTS = re.compile(r"系统|把握|复核|一致|核对结果|此项也有|没有找到|猜测|\d%")


@pytest.fixture
def export(tmp_path):
    def run(suffix, *flags):
        (paper := tmp_path / "paper.txt").write_text(PAPER, "utf-8")
        output = tmp_path / f"out.{suffix}"
        result = CliRunner().invoke(app, ["export", str(paper), "-o", str(output), "--index", "starter", *flags])
        assert result.exit_code == 1  # for the unread question
        return output

    return run


def text_of(path):
    if path.suffix == ".docx":
        return "\n".join(it.text for it in docx.Document(io.BytesIO(path.read_bytes())).paragraphs)
    if path.suffix == ".xlsx":
        return "\n".join(str(it) for sheet in openpyxl.load_workbook(path) for row in sheet.values for it in row)
    return "\n".join(lxml.html.fromstring(path.read_text("utf-8")).xpath("//text()[not(parent::style)]"))


@pytest.mark.parametrize("suffix", ["docx", "xlsx", "html"])
def test_both_versions_keep_the_paper_and_only_the_teachers_judges_it(export, suffix):
    teacher, student = text_of(export(suffix)), text_of(export(suffix, "--student"))
    for text in (teacher, student):
        assert all(kept in text for kept in ("24", "26", OWN, "第 25 题", "时间不符", "模型撰写"))
    assert "建议复核：第 26 题" in teacher and f"{measured().false_alarm_rate:.1%} 被误标" in teacher
    assert "《马关条约》规定" in teacher and "《马关条约》规定" not in student
    assert not VERDICTS.findall(student)
    assert student.count("蔡伦") == 1  # as an option: a question without a key is not answered for students


def test_citations_in_the_students_version_lead_to_its_own_list(export):
    for question in re.split(r"\n2\d．", text_of(export("docx", "--student")))[1:]:
        reasons, _, sources = question.partition("【资料】")
        assert set(re.findall(r"\[\d\]", reasons)) == set(re.findall(r"\[\d\]", sources))


def test_the_sheet_is_readable_as_delivered_and_reads_back(export):
    sheet = openpyxl.load_workbook(path := export("xlsx")).active
    assert [cell.value for cell in sheet[1]][:6] == ["题号", "答案", "系统作答", "系统把握", "核对结果", "题干"]
    assert sum(sheet.column_dimensions[letter].width for letter in "ABCDEF") < 130
    assert sheet["F2"].alignment.wrap_text and sheet["D2"].number_format == "0%"
    again = [(str(it.id), it.answer, it.explanation) for it in read_file(path).questions]
    assert again == [("24", "B", OWN), ("26", "A", None), ("27", None, None)]
