"""Keep a command's output from destroying a file that is not its own."""

from collections.abc import Callable
from pathlib import Path

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log
from kgzsl.store.folder import is_store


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
