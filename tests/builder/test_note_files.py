"""Notes as teachers keep them."""

import pptx
import pytest

from gaokao_qa.errors import InputError
from index_build.builder import build
from index_build.sources import notes


def pages(path, text=None):
    if text:
        path.write_text(text, "utf-8")
    return {page.title: page.text for page in notes.pages(path)}


def test_an_outline_of_headings_alone(tmp_path):
    found = pages(tmp_path / "a.md", "# 秦朝\n## 郡县制\n### 官员由皇帝任免\n### 不得世袭\n## 统一文字\n# 汉承秦制")
    assert found == {"秦朝": "统一文字", "郡县制": "秦朝\n官员由皇帝任免\n不得世袭", "汉承秦制": "汉承秦制"}


def test_html_in_markdown_is_not_indexed(tmp_path):
    text = '<style>p{}</style>\n# <font color="red">秦朝</font>\n'
    text += '<!-- 草稿 -->推行<b>郡县</b>&amp;a<b且c>d。<img src="x.png">'
    assert pages(tmp_path / "a.md", text) == {"秦朝": "推行郡县&a<b且c>d。"}


def test_slides(tmp_path):
    show = pptx.Presentation()
    slide = show.slides.add_slide(show.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "郡县制", "秦朝推行。"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 5_000_000, 9, 9).text = "汉朝沿用。"
    slide.shapes.add_table(1, 1, 0, 6_000_000, 9, 9).table.cell(0, 0).text = "三十六郡。"
    slide.notes_slide.notes_text_frame.text = "李斯建议。"
    show.save(tmp_path / "a.pptx")
    assert pages(tmp_path / "a.pptx") == {"郡县制": "秦朝推行。\n汉朝沿用。\n三十六郡。\n李斯建议。"}


@pytest.mark.parametrize("name", ["bad.docx", "bad.pdf", "bad.pptx", "bad.txt", "bad.jsonl"])
def test_an_unreadable_note_stops_a_build_only_if_it_was_named(tmp_path, name):
    (folder := tmp_path / "notes").mkdir()
    (folder / "good.md").write_text("# 秦朝\n推行郡县制。", "utf-8")
    (folder / name).write_bytes(b"\x80\x00\xff")
    [unread] = build([folder], tmp_path / "index", starter=False).unread
    assert name in str(unread)
    with pytest.raises(InputError, match=name):
        build([folder / name], tmp_path / "other", starter=False)


def test_what_is_no_character_is_not_indexed(tmp_path):
    record = r'{"id": "甲\ud800", "title": "乙\ud800", "contents": "秦朝统一。"}'
    assert list(pages(tmp_path / "a.jsonl", record).values()) == ["乙?\n秦朝统一。"]
    assert pages(tmp_path / "b.md", f"# 秦\n秦朝&#{'9' * 5000};统一。") == {"秦": "秦朝统一。"}
