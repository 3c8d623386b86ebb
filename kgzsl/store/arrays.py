"""Files of arrays, in a store or beside an export. Each is named by a digest of its content."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgzsl._util.errors import KgzslError

if TYPE_CHECKING:
    from numpy.typing import NDArray


def write_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> str:
    """Save arrays, and return the name of their file."""
    import numpy as np
    from safetensors.numpy import save

    content = save({name: np.asarray(array, order="C") for name, array in arrays.items()})
    path = folder / f"{hashlib.sha256(content).hexdigest()[:32]}.safetensors"
    if not path.exists():  # an existing file is shared with the generation being read
        path.write_bytes(content)
    return path.name


def read_arrays(folder: Path, file: str, check: bool = False) -> dict[str, NDArray[Any]]:
    """The arrays in a file that a `kg:arrays` triple names. `check` verifies its every byte."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    path = folder / Path(file).name
    try:
        if check and not hashlib.sha256(path.read_bytes()).hexdigest().startswith(path.stem):
            raise SafetensorError
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise KgzslError(
            f"The arrays {path} are {'damaged' if path.exists() else 'missing'}. "
            "Load an export that has its whole .arrays folder beside it, or train again."
        ) from error
