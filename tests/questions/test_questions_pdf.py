"""PDFs, written here operator by operator, and photos of rendered pages."""

import contextlib
import io
import random
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from PIL import Image, ImageFilter
from typer.testing import CliRunner

from gaokao_qa.cli import app
from gaokao_qa.errors import InputError
from gaokao_qa.questions import parse_questions, read_file
from gaokao_qa.questions.formats.printed import ocr
from gaokao_qa.questions.formats.printed.pdf import pdf_document
from index_build.sources import notes

FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/W[1 95 500]/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light"
    "/Flags 6>>/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
)
PAPER = ["1．秦朝在地方上全面推行的制度是", "A．分封制", "B．郡县制", "C．行省制", "D．世袭制"]
needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="the ocr extra is not installed")


def pdf(*pages, rotate=0):
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>", FONT]
    for content in pages:
        layout = f"/MediaBox[0 0 595 842]/Rotate {rotate}/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{layout}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body = "".join(f"{at} 0 obj\n{it}\nendobj\n" for at, it in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>".encode()


def text(x, y, words, size=10, turn="1 0 0 1"):
    return f"BT /F {size} Tf {turn} {x} {842 - y} Tm <{words.encode('utf-16-be').hex()}> Tj ET\n"


def column(x, y, lines, size=10):
    return "".join(text(x, y + 1.8 * size * at, line, size) for at, line in enumerate(lines))


def rule(x1, y1, x2, y2):
    return f"{x1} {842 - y1} m {x2} {842 - y2} l S\n"


def red(x, y, width, height):
    return f"q {width} 0 0 {height} {x} {842 - y - height} cm BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID ff0000> EI Q\n"


def lines(*pages, **options):
    return pdf_document(pdf(*pages, **options), "a.pdf").text.split("\n")


@pytest.mark.parametrize("seed", range(8))
def test_columns_are_read_in_turn_without_running_heads(seed):
    draw = random.Random(seed)
    across, height = draw.choice([1, 2, 3]), draw.randint(17, 33)
    wanted = []
    for number in range(1, 25):
        wanted += [f"{number}．" + "".join(draw.choices("秦汉唐宋元明清制度", k=12)), "下列说法正确的是"]
        wanted += [f"{label}．" + "".join(draw.choices("甲乙丙丁", k=draw.randint(1, 9))) for label in "ABCD"]
    columns = [wanted[at : at + height] for at in range(0, len(wanted), height)]
    pages = []
    for page, first in enumerate(range(0, len(columns), across), 1):
        marks = [text(200, 50, "青河中学联考"), text(250, 800, f"- {page} -")]
        marks += [text(30, 500, "密封线内不要答题", turn="0 1 -1 0"), text(150, 500, "样卷", 30, ".7 .7 -.7 .7")]
        for at, its_lines in enumerate(columns[first : first + across]):
            marks += column(50 + 510 // across * at, 120, its_lines).splitlines(keepends=True)
        draw.shuffle(marks)
        pages.append("".join(marks))
    assert lines(*pages) == wanted


def test_options_side_by_side_are_not_columns():
    page, wanted = "", []
    for at in range(6):
        page += column(60, 120 + 54 * at, [f"{at + 1}．正确的是", "A．甲", "C．丙"])
        page += column(300, 138 + 54 * at, ["B．乙", "D．丁"])
        wanted += [f"{at + 1}．正确的是", "A．甲\tB．乙", "C．丙\tD．丁"]
    assert lines(page) == wanted


def test_an_option_that_runs_past_the_margin():
    page = column(60, 200, ["甲" * 20] * 6 + ["A．分封制", "度", "2．下一题"]) + text(210, 308, "B．郡县制")
    assert lines(page)[-2:] == ["A．分封制\tB．郡县制度", "2．下一题"]


def test_a_key_that_recurs_at_the_top_of_pages_is_no_running_head():
    assert lines(*[text(60, 60, "【答案】A")] * 3) == ["【答案】A"] * 3


def test_a_turned_page():
    page = text(100, 700, "第一行", turn="0 1 -1 0") + text(120, 700, "第二行", turn="0 1 -1 0")
    assert lines(page, rotate=90) == lines(page) == ["第一行", "第二行"]


def test_powers_indices_fractions_and_blanks():
    page = text(60, 200, "10") + text(70, 196, "-3", 6) + text(76, 200, "CO") + text(86, 202, "2", 6)
    page += (
        text(60, 300, "长3") + text(77, 294, "1") + rule(76, 297, 83, 297) + text(77, 306, "2") + text(84, 300, "米")
    )
    page += text(60, 400, "都城是") + rule(90, 401, 130, 401) + text(130, 400, "。")
    assert lines(page) == ["10⁻³CO2", "长3又1/2米", "都城是____。"]


def test_a_table_keeps_its_empty_and_wrapped_cells():
    page = "".join(rule(60, y, 360, y) for y in (200, 220, 260)) + "".join(
        rule(x, 200, x, 260) for x in (60, 160, 260, 360)
    )
    page += text(170, 214, "唐") + text(270, 214, "宋") + text(70, 244, "都城") + column(270, 234, ["东京", "开封"])
    assert lines(text(60, 180, "见下表") + page) == ["见下表", "\t唐\t宋", "都城\t\t东京开封"]


def test_a_picture_beside_the_options_goes_to_the_stem():
    [question] = parse_questions(pdf(column(60, 200, PAPER) + red(300, 210, 100, 70))).questions
    assert question.stem.endswith("[图]") and question.options["D"] == "世袭制"
    image = Image.open(io.BytesIO(question.pictures[0].data))
    assert image.getpixel((5, 5)) == image.getpixel((image.width - 5, image.height - 5)) == (255, 0, 0)


def test_a_drawing_takes_its_labels_and_a_background_takes_nothing():
    chart = rule(100, 220, 100, 300) + rule(100, 300, 220, 300) + rule(100, 300, 200, 230) + text(150, 312, "年份")
    page = text(60, 200, PAPER[0]) + chart + column(60, 340, PAPER[1:])
    assert lines(page) == [PAPER[0], "[图]", *PAPER[1:]]
    assert lines(red(50, 180, 200, 120) + column(60, 200, PAPER)) == PAPER


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pdf(*[""] * 501), "501 pages, more than the limit of 500"),
        pytest.param(pdf(*[red(0, 0, 595, 842)] * 31), "limit of 30 scanned pages", marks=needs_ocr),
        (pdf("q 99 0 0 99 0 0 cm BI /W 9000 /H 9000 /BPC 1 /CS /G /F /AHx ID 00> EI Q"), "64,000,000 pixels"),
        (pdf("".join(text(0, at * 4, "甲乙" * 80, 3) for at in range(200))), "30,000 characters"),
        (b"%PDF-1.7 cut", "damaged or needs a password"),
        pytest.param(b"\xff\xd8\xff cut", "not a readable picture", marks=needs_ocr),
    ],
    ids=["pages", "scans", "pixels", "characters", "damaged", "damaged photo"],
)
def test_limits(data, message):
    with pytest.raises(InputError, match=message):
        parse_questions(data, "a.pdf")


@needs_ocr
def test_a_photo_of_too_many_pixels():
    Image.new("1", (9000, 8000)).save(file := io.BytesIO(), "PNG")
    with pytest.raises(InputError, match="64,000,000 pixels"):
        parse_questions(file.getvalue())


def test_damage_gives_nothing_but_an_input_error(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    draw, whole = random.Random(0), pdf(column(60, 200, PAPER) + red(300, 210, 100, 70) + rule(60, 400, 99, 400))
    for _ in range(150):
        data = bytearray(whole)
        for at in draw.sample(range(9, len(data)), 4):
            data[at] = draw.choice(b"0099.- e")
        with contextlib.suppress(InputError):
            assert parse_questions(bytes(data)).questions


def test_a_page_crowded_with_rules_and_text_keeps_its_text():
    places = [(20 + 14 * x, 120 + 12 * y) for x in range(40) for y in range(40)]
    read = "".join(lines("".join(text(x, y, "甲", 8) + rule(x, y + 1, x + 8, y + 1) for x, y in places)))
    assert (read.count("甲"), read.count("[图]")) == (1600, 1)


def test_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lines, [column(60, 200, PAPER)] * 20)) == [PAPER] * 20


def photo(angle, kind):
    image = pypdfium2.PdfDocument(pdf(column(60, 100, PAPER, 14)))[0].render(2, crop=(20, 580, 240, 40)).to_pil()
    image = image.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor="white").filter(ImageFilter.GaussianBlur(0.8))
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()


@needs_ocr
@pytest.mark.parametrize(("angle", "kind"), [(5, "JPEG"), (88, "PNG"), (-2, "PDF")])
def test_photos_and_scans(angle, kind):
    reading = parse_questions(photo(angle, kind))
    assert [it.text.split() for it in reading.questions] == [[line[2:] for line in PAPER]]
    assert [notice.code for notice in reading.notices] == ["recognised"]


def test_without_the_extra(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    for kind in ("JPEG", "PDF"):
        with pytest.raises(InputError, match="uv sync --inexact --extra ocr"):
            parse_questions(photo(0, kind))
    [notice] = parse_questions(pdf(column(60, 200, PAPER), red(0, 0, 595, 842))).notices
    assert "scanned pages were left out (2)" in str(notice)


def test_the_text_can_be_corrected_and_is_then_left_alone(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(column(60, 200, PAPER)))
    command, saved = ["text", str(tmp_path / "a.pdf"), "-o", str(tmp_path / "a.txt")], tmp_path / "a.txt"
    assert CliRunner().invoke(app, command).exit_code == 0
    saved.write_text(saved.read_text("utf-8").replace("世袭", "科举"), "utf-8")
    assert "left alone" in str(CliRunner().invoke(app, command).exception)
    assert read_file(saved).questions[0].options["D"] == "科举制"


def test_notes_in_a_pdf_have_whole_sentences(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(column(60, 200, ["第1课 秦朝", "秦始皇统一六国以后在全国推行郡", "县制。"])))
    assert [(it.title, it.text) for it in notes.pages(tmp_path / "a.pdf")] == [
        ("秦朝", "秦始皇统一六国以后在全国推行郡县制。")
    ]


def test_a_real_paper_in_two_columns(data):
    questions = read_file(data / "papers/biology-2021-hebei-explained.pdf").questions
    assert " ".join(it.answer for it in questions) == "A D B D A B C C A C C D B AC ABD BCD ABD AB"


def test_a_page_that_is_cropped_to_nothing_is_empty():
    document = pypdfium2.PdfDocument(pdf(text(72, 700, "甲乙丙丁"), text(72, 600, "秦朝实行郡县制")))
    document[0].set_cropbox(9000, 9000, 9500, 9500)
    document.save(file := io.BytesIO())
    assert pdf_document(file.getvalue(), "a.pdf").lines == ["秦朝实行郡县制"]


def test_a_picture_that_is_thinner_than_a_pixel_stays_a_mark():
    document = pypdfium2.PdfDocument(pdf(text(72, 600, "秦朝实行郡县制") + red(72, 300, 90_000, 20)))
    document[0].set_mediabox(0, 0, 100_000, 842)
    document.save(file := io.BytesIO())
    assert pdf_document(file.getvalue(), "a.pdf").lines == ["[图]", "秦朝实行郡县制"]
