"""Keep libraries from importing large ones that kgzsl never has them use."""

import logging
import sys
from typing import Any

# Set by the `kgzsl` program. Any other may go on to use spaCy with torch.
is_own_process = False


def leave_out_triton() -> None:
    """torch works without it, unless it compiles. Its counter of operations would warn."""
    _leave_out("triton")
    logging.getLogger("torch.utils.flop_counter").setLevel(logging.ERROR)


def import_spacy() -> Any:
    """Without torch, which would take half a gigabyte."""
    if is_own_process and "torch" not in sys.modules:
        _leave_out("torch")
        try:
            import thinc.compat  # noqa: F401
        finally:
            del sys.modules["torch"]
    import spacy

    return spacy


def _leave_out(name: str) -> None:
    """Have a library count as missing."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(name, None)
