"""What one cell of a user's table says on its own: nothing, yes, no or a number."""

from kgzsl._util.tables import number

_BLANK = {"", "-", "\N{EN DASH}", "?", "na", "n/a", "#n/a", "nan", "null", "unknown"}
# Words that deny an attribute even where other cells give its values.
ABSENT = {"no", "false", "none", "absent"}
# English, ticks, and what spreadsheets write in the commonest other languages. The lists need not
# be complete, since an answer that they lack is refused.
_YES = """yes y true t x ✓ ✔ + present on with enabled
ja wahr waar oui vrai sí sì sim verdadero vero да истина"""
_NO = "n f ✗ ✘ off without disabled nein falsch nee onwaar non faux não falso нет ложь"
_ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys([*_NO.split(), *ABSENT], False)


def is_blank(cell: str) -> bool:
    return cell.casefold() in _BLANK


def answer(cell: str) -> bool | None:
    """The yes or no that a cell may be."""
    return _ANSWERS.get(cell.casefold())


def amount(cell: str) -> float | None:
    """The number in a cell, without any per cent sign."""
    return number(cell.removesuffix("%"))


def is_mark(cell: str) -> bool:
    """Whether a cell can rate an attribute, and so is unlikely to name one."""
    return is_blank(cell) or answer(cell) is not None or amount(cell) is not None
