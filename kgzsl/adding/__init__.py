"""Add classes and take them out again, in the store and in its current run at once."""

from kgzsl.adding.classes import add, add_table
from kgzsl.adding.removing import remove

__all__ = ["add", "add_table", "remove"]
