"""Text recognised in photos and scans, offline, by the `ocr` extra."""

import io
import threading
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from gaokao_qa.errors import InputError, how_to_install, sync_command
from gaokao_qa.questions.formats.document import Document
from gaokao_qa.questions.formats.pictures import MAX_PIXELS, MEDIA_FORMATS, on_white
from gaokao_qa.questions.formats.printed.order import lines_of
from gaokao_qa.questions.formats.printed.page import Page, Piece

MAX_SCANNED_PAGES = 30
LONGEST_SIDE = 2000  # in pixels; a larger photo is scaled down to this
_SURE = 0.85  # a mean confidence below this suggests that the page is upside down
_LEAST_CONFIDENCE = 0.5
_TYPE_PER_BOX = 0.75  # the detector's boxes are taller than the type in them
_ENGINE = threading.Lock()  # one page at a time bounds the memory


def is_installed() -> bool:
    """Whether the `ocr` extra is."""
    return all(find_spec(module) for module in ("rapidocr", "onnxruntime"))


def not_installed(name: object) -> InputError:
    """The error that says how to get the extra."""
    return InputError(
        f"{name}: a photo or scan, whose text needs the ocr extra; {how_to_install('ocr')}",
        "missing_extra",
        advice=f"这是照片或扫描件，需要先安装文字识别组件：请启动本服务的人运行 {sync_command('ocr')}。",
    )


def too_many_pages(name: object) -> InputError:
    """The error for a scan that would take minutes."""
    advice = f"扫描件一次最多 {MAX_SCANNED_PAGES} 页，请拆开后分批提交。"
    return InputError(f"{name}: more than the limit of {MAX_SCANNED_PAGES} scanned pages", "too_large", advice=advice)


def photo_document(data: bytes, name: object) -> Document:
    """The lines of a photo, or of each page of a TIFF."""
    if not is_installed():
        raise not_installed(name)
    too_large = InputError(
        f"{name}: more than the limit of {MAX_PIXELS:,} pixels", "too_large", advice="照片的像素太多，请缩小后再提交。"
    )
    images: list[Image.Image] = []
    try:
        file = Image.open(io.BytesIO(data), formats=MEDIA_FORMATS)
        for frame in ImageSequence.Iterator(file) if file.format == "TIFF" else [file]:
            if frame.width * frame.height > MAX_PIXELS:
                raise too_large
            if len(images) == MAX_SCANNED_PAGES:
                raise too_many_pages(name)
            images.append(_scaled(ImageOps.exif_transpose(frame)))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        advice = "读不了这张图片。请另存为 JPG 或 PNG。"
        raise InputError(f"{name}: not a readable picture ({error})", "unreadable_document", advice=advice) from None
    return Document(lines_of([recognised(image) for image in images]), recognised=True)


def _scaled(image: Image.Image) -> Image.Image:
    """A long screenshot keeps its width, and is read in strips."""
    is_long = image.height > 2 * image.width
    image.thumbnail((LONGEST_SIDE, 10 * LONGEST_SIDE if is_long else LONGEST_SIDE))
    return on_white(image)


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    settings = {"log_level": "critical", "use_cls": False, "text_score": 0.0, "max_side_len": LONGEST_SIDE}
    return RapidOCR(params={f"Global.{name}": setting for name, setting in settings.items()})


def recognised(image: Image.Image) -> Page:
    """The text on a page, which may lie on its side, upside down or aslant."""
    corners, texts, scores = _read(image)
    if texts and np.median(_lengths(corners, 1) / _lengths(corners, 3)) < 1:
        image = image.transpose(Image.Transpose.ROTATE_90)
        corners, texts, scores = _read(image)
    if texts and np.mean(scores) < _SURE:
        turned = _read(image.transpose(Image.Transpose.ROTATE_180))
        corners, texts, scores = max((corners, texts, scores), turned, key=lambda read: np.mean(read[2] or [0]))
    page = Page(image.width, image.height)
    if texts:
        size = _TYPE_PER_BOX * float(np.median(_lengths(corners, 3)))
        for box, text, score in zip(_levelled(corners, image.size), texts, scores, strict=True):
            left, right, middle = float(box[:, 0].min()), float(box[:, 0].max()), float(box[:, 1].mean())
            if score >= _LEAST_CONFIDENCE and text.strip():
                inset = min(size / 2, (right - left) / 3)  # so that boxes which touch are still parted
                top, bottom = middle - size / 2, middle + size / 2
                page.pieces.append(Piece(left + inset, top, right - inset, bottom, text, size, bottom))
    return page


def _read(image: Image.Image) -> tuple[Any, list[str], list[float]]:
    """The corners of each line of text, clockwise from its top left, with its text and the confidence in that."""
    overlap = LONGEST_SIDE // 10
    step = LONGEST_SIDE - overlap
    corners, texts, scores = [], [], []
    for top in range(0, max(1, image.height - overlap), step) if min(image.size) >= 8 else ():
        with _ENGINE:
            found = _engine()(image.crop((0, top, image.width, min(image.height, top + LONGEST_SIDE))))
        first = overlap / 2 if top else 0
        last = step + overlap / 2 if top + LONGEST_SIDE < image.height else LONGEST_SIDE
        for at, text in enumerate(getattr(found, "txts", None) or ()):
            if first <= found.boxes[at][:, 1].mean() < last:
                corners.append(found.boxes[at] + (0, top))
                texts.append(text)
                scores.append(found.scores[at])
    return np.array(corners, float), texts, scores


def _lengths(corners: Any, other: int) -> Any:
    """The distance from each box's first corner to another: 1 for its width, 3 for its height."""
    return np.linalg.norm(corners[:, other] - corners[:, 0], axis=1)


def _levelled(corners: Any, size: tuple[int, int]) -> Any:
    """The corners, turned about the page's centre so that its longer lines are level."""
    along, widths = corners[:, 1] - corners[:, 0], _lengths(corners, 1)
    angle = np.median(np.arctan2(along[:, 1], along[:, 0])[widths >= np.quantile(widths, 0.7)])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    centre = np.array(size) / 2
    return (corners - centre) @ turn + centre
