"""Keep a command's output from destroying a file that is not its own."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log
from kgzsl.store.folder import is_store

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARK = "kgzsl analysis"  # in a plot's metadata, by which it may be overwritten
_MARK_KEYS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}


def check_output(path: Path, kind: str, is_own: Callable[[Path], bool]) -> None:
    """Refuse a path in a store, or of a file that is neither empty nor an earlier output.

    `kind` names the output, as in "report". `is_own` tells whether kgzsl wrote a file as one.
    """
    try:
        if store := next(filter(is_store, path.resolve().parents), None):
            raise KgzslError(f"{path} lies in the store {store}. Choose a path outside it.")
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            return
        if not path.is_file() or not is_own(path):
            raise KgzslError(
                f"{path} exists, and is no {kind} that kgzsl wrote. "
                "Choose another path, or delete it first."
            )
    except OSError as error:
        raise KgzslError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
    log.info("Replacing the earlier %s %s", kind, path)


def save_figure(figure: "Figure", path: Path, name: str) -> None:
    """`path` is a file such as `plot.svg`, or a folder for the PNG file called `name`."""
    file = path / f"{name}.png" if path.is_dir() or not path.suffix else path
    check_output(file, "plot", lambda earlier: _MARK.encode() in earlier.read_bytes())
    key = _MARK_KEYS.get(file.suffix.lower())
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(file, metadata={key: _MARK} if key else None)
    except (OSError, ValueError) as error:
        raise KgzslError(
            f"Cannot write {file}: {error}. Give a folder, or a .png, .svg or .pdf file."
        ) from error
