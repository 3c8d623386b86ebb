"""Load a user's own classes from a table, a list or JSON.

Any such file becomes a `Table` (`reading`). Its columns get roles (`layout`), its rows become an
`Entry` for each class (`hierarchy`), and those become triples (`load`).
"""

from kgzsl.sources.taxonomy.load import load_taxonomy

__all__ = ["load_taxonomy"]
