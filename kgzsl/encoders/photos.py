"""Find photos on disk and decode them as a person would see them."""

import os
import re
import struct
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath

MAX_PIXELS = 150_000_000
# HEIC is listed so that such a photo is reported as unreadable, and not passed over in silence.
_EXTENSION = re.compile(
    r"\.(jpe?g|jpe|jfif|png|webp|bmp|gif|tiff?|avif|ppm|hei[cf])", re.IGNORECASE
)
# Pillow goes by content, and would hand PostScript under any name to Ghostscript to run.
_FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "AVIF", "PPM"]


class UnreadablePhotoError(KgzslError):
    """A file cannot be decoded as a photo."""


def find_photos(paths: Iterable[StrPath]) -> list[Path]:
    """The given files, and the photos at any depth under the given folders."""
    photos = []
    for path in map(Path, paths):
        if not path.exists():
            raise KgzslError(f"{path} does not exist. Check the path.")
        found = list(photos_under(path)) if path.is_dir() else [path]
        if not found:
            raise KgzslError(
                f"{path} holds no photos. Give JPEG, PNG or WebP files, or their folder."
            )
        photos += found
    return photos


def photos_under(folder: Path) -> Iterator[Path]:
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())  # a link back to it would repeat its photos
        visible = sorted(filter(is_visible, folders))
        folders[:] = [name for name in visible if Path(parent, name).resolve() not in visited]
        paths = (Path(parent, name) for name in sorted(filter(is_visible, files)))
        yield from (path for path in paths if _EXTENSION.fullmatch(path.suffix))


def is_visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))


def open_photo(path: Path, side: int) -> Image.Image:
    """The photo upright and in RGB. A large JPEG is decoded only as finely as `side` needs."""
    Image.init()
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=[name for name in _FORMATS if name in Image.OPEN]) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (2 * side, 2 * side))
            return _as_rgb(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError as error:
        raise UnreadablePhotoError(
            f"{path} has more than {MAX_PIXELS:,} pixels. Scale it down."
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        cause = "not a known image format" if isinstance(error, UnidentifiedImageError) else error
        raise UnreadablePhotoError(
            f"Cannot read the photo {path}: {cause}. Save it again as JPEG or PNG."
        ) from error


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16 bits a pixel, which `convert` would clip to white
        image = image.convert("I").point(lambda value: value / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
