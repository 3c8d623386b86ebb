"""Add, correct and remove classes, in the store and in its current run at once."""

from kgzsl.adding.classes import add, add_table
from kgzsl.adding.editing import edit, edits, undo
from kgzsl.adding.removing import remove

__all__ = ["add", "add_table", "edit", "edits", "remove", "undo"]
