"""Import spaCy without torch, which it would load in half a gigabyte and kgzsl never has it use."""

import sys
from typing import Any

# Set by the `kgzsl` program. Any other may go on to use spaCy with torch.
is_own_process = False


def import_spacy() -> Any:
    if is_own_process and "torch" not in sys.modules:
        modules: dict[str, Any] = sys.modules
        modules["torch"] = None  # thinc then takes it for missing
        try:
            import thinc.compat  # noqa: F401
        finally:
            del modules["torch"]
    import spacy

    return spacy
