"""Pictures in the few types that every browser and Word show, within limits on their pixels."""

import io
from typing import TYPE_CHECKING

from gaokao_qa.questions.question import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 64_000_000  # in one photo or picture
_LONGEST_SIDE = 1600  # a stored picture is scaled down to this
_MOST_PNG_BYTES = 150_000  # beyond this it is a photograph, which JPEG suits


def picture_of(image: "Image", dpi: float) -> Picture:
    """A picture's file, which records the resolution at which it prints in its original size."""
    from PIL import Image

    width = image.width
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    dpi *= image.width / width
    file = io.BytesIO()
    image.save(file, "PNG", dpi=(dpi, dpi), compress_level=3)
    if file.tell() <= _MOST_PNG_BYTES:
        return Picture(file.getvalue(), "image/png")
    file = io.BytesIO()
    image.save(file, "JPEG", dpi=(dpi, dpi), quality=88)
    return Picture(file.getvalue(), "image/jpeg")
