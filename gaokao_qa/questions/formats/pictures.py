"""Pictures in the few types that every browser and Word show, within limits on their pixels."""

import io
from hashlib import sha256
from typing import TYPE_CHECKING

from gaokao_qa.questions.formats.document import FIGURE, FIRST_TAG, MARK, Document
from gaokao_qa.questions.question import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 64_000_000  # in one photo or picture
MAX_FILE_PIXELS = 400_000_000  # in all the pictures of a file; any more stay a bare FIGURE
MEDIA_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
LONGEST_SIDE = 1600  # a stored picture is scaled down to this
SCREEN_DPI = 96
_MOST_PNG_BYTES = 150_000  # beyond this it is a photograph, which JPEG suits


def opened(data: bytes) -> "Image | None":
    """The picture in a file, not yet decoded; None if it is of another type, such as WMF or SVG, or too large."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=MEDIA_FORMATS)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return image if image.width * image.height <= MAX_PIXELS else None


def on_white(image: "Image") -> "Image":
    """A picture in plain colours, with white where it was transparent."""
    from PIL import Image

    if not image.has_transparency_data:
        return image.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")


class Album:
    """Gives a document the pictures that an Office file holds."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._pixels = 0
        self._marks: dict[object, str] = {}

    def mark(self, data: bytes, points_wide: float = 0, crop: tuple[float, ...] = (0, 0, 0, 0)) -> str:
        """The mark of a picture, less the shares that are cropped from its left, top, right and bottom."""
        key = (sha256(data).digest(), points_wide, crop)
        if key not in self._marks:
            self._marks[key] = self._new_mark(data, points_wide, crop)
        return self._marks[key]

    def adopt(self, other: Document) -> list[str]:
        """The lines of an embedded document, whose pictures become this one's."""
        marks = {chr(FIRST_TAG + at): self.document.mark(it) for at, it in enumerate(other.pictures)}
        return [MARK.sub(lambda mark: marks.get(mark[1], FIGURE), line) for line in other.lines]

    def _new_mark(self, data: bytes, points_wide: float, crop: tuple[float, ...]) -> str:
        image = opened(data)
        self._pixels += image.width * image.height if image else 0
        if image is None or self._pixels > MAX_FILE_PIXELS:
            return FIGURE
        left, top, right, bottom = crop
        try:
            image = image.crop(
                (left * image.width, top * image.height, (1 - right) * image.width, (1 - bottom) * image.height)
            )
            return self.document.mark(picture_of(image, 72 * image.width / points_wide if points_wide else SCREEN_DPI))
        except (OSError, ValueError, SyntaxError, ZeroDivisionError):  # damaged, or cropped to nothing
            return FIGURE


def picture_of(image: "Image", dpi: float) -> Picture:
    """A picture's file, which records the resolution at which it prints in its original size."""
    width = image.width
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image = on_white(image)
    dpi *= image.width / width
    file = io.BytesIO()
    image.save(file, "PNG", dpi=(dpi, dpi), compress_level=3)
    if file.tell() <= _MOST_PNG_BYTES:
        return Picture(file.getvalue(), "image/png")
    file = io.BytesIO()
    image.save(file, "JPEG", dpi=(dpi, dpi), quality=88)
    return Picture(file.getvalue(), "image/jpeg")
