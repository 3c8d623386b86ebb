"""Import DGL beside a current torch. All of kgzsl gets DGL from here."""

import os
import sys
from types import ModuleType

os.environ.setdefault("DGLBACKEND", "pytorch")
# DGL 2.1's GraphBolt loads a library built for one old torch version. kgzsl does not use it.
sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))

import dgl  # noqa: E402

__all__ = ["dgl"]
