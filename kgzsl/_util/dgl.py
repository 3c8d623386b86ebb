"""Let DGL import beside a current torch. Only the graph networks and `to_dgl` need it."""

import os
import sys
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from kgzsl._util.errors import KgzslError

os.environ.setdefault("DGLBACKEND", "pytorch")
# DGL 2.1's GraphBolt loads a library built for one old torch version. kgzsl does not use it.
sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))


def import_dgl(user: str = "A graph network") -> Any:
    """The `dgl` module, for the `user` that the error names where it is missing."""
    if not find_spec("dgl"):
        raise KgzslError(
            f"{user} needs DGL, which is not installed. DGL exists only up to Python 3.12, "
            "so install kgzsl on that. The default model and `kernel` do without it."
        )
    import dgl

    return dgl
