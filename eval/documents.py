"""`python -m eval.documents [papers] [printed] [photos]`: how exactly PDFs and photos are read.

`printed` and `photos` need Chromium and a Chinese font, and `photos` the `ocr` extra.
"""

import io
import json
import random
import re
import shutil
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from html import escape
from typing import Any

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

from eval.data import data_folder, save, saved
from eval.docs import fill
from gaokao_qa import Question
from gaokao_qa.questions import parse_questions, read_file
from gaokao_qa.questions.formats.printed.ocr import photo_document

QUESTIONS, QUESTIONS_A_PHOTO = 60, 7
LAYOUTS = {  # the paper, the body's style, and the options' style
    "A4, one column": ("A4", "font: 10.5pt/1.7 'Noto Serif CJK SC'", "display: block"),
    "A4, options side by side": ("A4", "font: 12pt/1.5 'Noto Sans CJK SC'", "display: inline-block; min-width: 48%"),
    "A4, two columns": ("A4", "font: 9pt/1.4 'Noto Serif CJK SC'; columns: 2; text-align: justify", "display: block"),
    "A3, two ruled columns": (
        "A3 landscape",
        "font: 10.5pt/1.8 'Noto Serif CJK SC'; columns: 2; column-gap: 3em; column-rule: 1px solid",
        "display: inline-block; min-width: 48%",
    ),
    "A3, three columns": ("A3 landscape", "font: 10.5pt/1.5 'Noto Sans CJK SC'; columns: 3", "margin-right: 2em"),
}
PHOTOS = {
    "clean scan": (0, 0),
    "tilted 3°, blurred": (3, 1.0),
    "tilted 8°, more blurred": (-8, 1.4),
    "on its side": (92, 1.0),
}
_MARGINS = """@top-center { content: '青河中学高三联考'; font-size: 9pt }
@bottom-center { content: '试题 第' counter(page) '页（共' counter(pages) '页）'; font-size: 9pt }"""


def plain(text: str) -> str:
    """Text without the differences that carry no meaning: spaces, widths, the points and the empty brackets."""
    text = re.sub(r"\s|\[图\]", "", unicodedata.normalize("NFKC", text))
    return re.sub(r"^(?:\d+\.)?\(\d+分\)|\(\)$", "", text)


def exact(wanted: Sequence[Question], read: Sequence[Question]) -> Counter[str]:
    """How many stems, sets of options and keys are exact, matching each question with the closest one read."""
    counts = Counter({"questions": len(wanted), "stems": 0, "options": 0, "keys": 0})
    for question in wanted:
        stem = plain(question.stem)
        found = max(read, key=lambda it: SequenceMatcher(None, stem, plain(it.stem)).quick_ratio())
        counts["stems"] += plain(found.stem) == stem
        counts["options"] += list(map(plain, found.options.values())) == list(map(plain, question.options.values()))
        counts["keys"] += found.answer == question.answer
    return counts


def papers() -> dict[str, Any]:
    """The real papers, against GAOKAO-Bench's text of those that it has."""
    folder = data_folder()
    known = read_file(next((folder / "questions/gaokao-bench").glob("*[Bb]iology*"))).questions
    counts, seconds = Counter[str](), []
    for record in map(json.loads, (folder / "papers/known-text.jsonl").read_text().splitlines()):
        start = time.process_time()
        read = read_file(folder / "papers" / record["file"]).questions
        seconds.append(time.process_time() - start)
        counts.update(exact([known[at] for at in record["gaokao_bench_biology"]], read))
    return {"pdf": {"five real papers (tuned on)": counts}, "most CPU seconds for a paper": round(max(seconds), 2)}


def _drawn(count: int, seed: int) -> list[Question]:
    """Questions of running text from the Xiezhi bank."""
    bank = read_file(next((data_folder() / "banks/xiezhi").glob("*.jsonl"))).questions
    usable = [it for it in bank if len(it.options) == 4 and len(it.answer or "") == 1 and "\n" not in it.stem]
    return [replace(it, id=at) for at, it in enumerate(random.Random(seed).sample(usable, count), 1)]


def _printed(papers: Sequence[tuple[Sequence[Question], str, bool]]) -> Iterator[bytes]:
    """A PDF for each list of questions in a layout, with or without a table of keys."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for questions, layout, has_keys in papers:
            size, body, options = LAYOUTS[layout]
            style = f"@page {{ size: {size}; margin: 2cm; {_MARGINS} }} main {{ {body} }} span {{ {options} }}"
            style += " p { margin: 0 } h2 { column-span: all; text-align: center } table { break-inside: avoid }"
            html = f"<html lang=zh><style>{style}</style><main>" + "<h2>高三联考试卷</h2><p>一、选择题</p>" * has_keys
            for it in questions:
                choices = " ".join(f"<span>{label}．{escape(text)}</span>" for label, text in it.options.items())
                html += f"<p>{it.id}．{escape(it.stem)}</p><p>{choices}</p>"
            html += "<p>参考答案</p>" * has_keys
            for ten in (questions[at : at + 10] for at in range(0, len(questions) * has_keys, 10)):
                numbers, keys = ("".join(f"<td>{getattr(it, name)}" for it in ten) for name in ("id", "answer"))
                html += (
                    f"<table border style='border-collapse: collapse'><tr><td>题号{numbers}<tr><td>答案{keys}</table>"
                )
            page.set_content(html)
            yield page.pdf(prefer_css_page_size=True)


def printed(seed: int = 0) -> dict[str, Any]:
    """Papers printed by Chromium, with running heads and a table of keys."""
    questions = _drawn(QUESTIONS * len(LAYOUTS), seed)
    sets = [[replace(it, id=at) for at, it in enumerate(questions[k :: len(LAYOUTS)], 1)] for k in range(len(LAYOUTS))]
    pdfs = list(_printed([(wanted, layout, True) for wanted, layout in zip(sets, LAYOUTS, strict=True)]))
    found = {}
    for layout, wanted, pdf in zip(LAYOUTS, sets, pdfs, strict=True):
        read = parse_questions(pdf).questions
        found[layout] = {**exact(wanted, read), "phantoms": max(0, len(read) - len(wanted))}
    return {"pdf": found}


def _photographed(pdf: bytes, tilt: float, blur: float) -> bytes:
    """The first page at 150 dpi, turned and blurred, unevenly lit and grainy, as a JPEG."""
    image = pypdfium2.PdfDocument(pdf)[0].render(150 / 72, grayscale=True).to_pil()
    if blur:
        image = image.rotate(tilt, Image.Resampling.BICUBIC, True, fillcolor=150).filter(ImageFilter.GaussianBlur(blur))
        light = np.linspace(0.65, 1, image.width) * np.asarray(image)
        image = Image.fromarray((light + np.random.default_rng(0).normal(0, 6, light.shape)).clip(0, 255).astype("u1"))
    image.save(file := io.BytesIO(), "JPEG", quality=70)
    return file.getvalue()


def photos(seed: int = 0) -> dict[str, Any]:
    """Two pages in each condition. A character is wrong if it is missed, added, changed or out of order."""
    questions = _drawn(QUESTIONS_A_PHOTO * 2 * len(PHOTOS), seed + 100)
    pages = [questions[at : at + QUESTIONS_A_PHOTO] for at in range(0, len(questions), QUESTIONS_A_PHOTO)]
    pdfs = list(_printed([(page, list(LAYOUTS)[at % 2], False) for at, page in enumerate(pages)]))
    found: dict[str, Counter[str]] = {condition: Counter() for condition in PHOTOS}
    for at, pdf in enumerate(pdfs):
        condition = list(PHOTOS)[at // 2]
        wanted = plain(
            re.sub(r"青河中学高三联考|试题.?第.*", "", pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range())
        )
        read = plain(
            photo_document(_photographed(pdf, *PHOTOS[condition]), condition).text.replace("青河中学高三联考", "")
        )
        edits = SequenceMatcher(None, wanted, read, autojunk=False).get_opcodes()
        wrong = sum(max(end - start, stop - first) for kind, start, end, first, stop in edits if kind != "equal")
        found[condition].update({"characters": len(wanted), "wrong": wrong})
    return {"photos": found}


def main(parts: Sequence[str]) -> None:
    results = saved("documents")
    for part in (papers, printed, photos):
        for name, figures in part().items() if part.__name__ in parts or not parts else ():
            results[name] = results.get(name, {}) | figures if isinstance(figures, dict) else figures
    save("documents", results)
    columns = ["questions", "stems", "options", "keys"]
    rows = ([name, *(str(counts[it]) for it in columns)] for name, counts in results.get("pdf", {}).items())
    fill("documents.md", "pdf", [["PDF", *columns], *rows])
    shares = (
        (name, it["characters"], 1 - it["wrong"] / it["characters"]) for name, it in results.get("photos", {}).items()
    )
    fill(
        "documents.md", "photos", [["page", "characters", "right"], *([n, f"{c:,}", f"{s:.1%}"] for n, c, s in shares)]
    )


if __name__ == "__main__":
    main(sys.argv[1:])
