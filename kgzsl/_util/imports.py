"""Keep libraries from importing large ones that kgzsl never has them use."""

import sys
from typing import Any

# Set by the `kgzsl` program. Any other may go on to use spaCy with torch.
is_own_process = False


def leave_out(name: str) -> None:
    """Have a library count as missing."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(name, None)


def import_spacy() -> Any:
    """Without torch, which would take half a gigabyte."""
    if is_own_process and "torch" not in sys.modules:
        leave_out("torch")
        try:
            import thinc.compat  # noqa: F401
        finally:
            del sys.modules["torch"]
    import spacy

    return spacy
