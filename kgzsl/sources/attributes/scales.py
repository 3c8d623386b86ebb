"""Decide whether a column's numbers are strengths, and on which scale, or are values."""

from collections.abc import Iterable, Sequence

from kgzsl.sources.attributes.cells import amount, answer
from kgzsl.sources.attributes.facts import MISSING
from kgzsl.sources.attributes.headings import Heading

PERCENT = 100
OVERSHOOT = 1.05  # rounding and averaging leave a full strength a little above the top
_LARGEST_RATING = 10  # up to here, a number may as well be out of 5 or 10 as out of 100


def plain_numbers(cells: Iterable[str]) -> list[float]:
    """The numbers that need a scale: neither percentages nor the mark for a missing one."""
    numbers = (amount(cell) for cell in cells if not cell.endswith("%"))
    return [number for number in numbers if number is not None and number != MISSING]


def evident_scale(numbers: Sequence[float]) -> float | None:
    """The scale of strengths, where the numbers leave no doubt of it."""
    largest = max(numbers, default=0)
    if largest <= OVERSHOOT:
        return 1
    fractions = sum(0 < number < 1 for number in numbers)
    above_one = sum(number > OVERSHOOT for number in numbers)
    is_percent = _LARGEST_RATING < largest <= PERCENT * OVERSHOOT and fractions < above_one
    return PERCENT if is_percent else None


def needs_no_scale(cells: Iterable[str]) -> bool:
    """Whether a column rates its attribute with fractions, percentages or yes and no."""
    rated = [cell for cell in cells if amount(cell) or answer(cell) is not None]
    return bool(rated) and evident_scale(plain_numbers(rated)) == 1


def are_values(heading: Heading, numbers: Sequence[float], beside_fractions: bool) -> bool:
    """Whether numbers with no stated scale are surely counts or measurements.

    `beside_fractions` says that the table shows its strengths in a way that needs no scale.
    """
    if evident_scale(numbers) == 1 and min(numbers, default=0) >= 0:
        return False
    fits_a_scale = min(numbers) >= 0 and max(numbers) <= PERCENT * OVERSHOOT
    if not (heading.is_rated or fits_a_scale):
        return True
    if heading.is_rated or any(0 < number < 1 for number in numbers):
        return False
    is_small_count = max(numbers) <= _LARGEST_RATING and all(map(float.is_integer, numbers))
    return beside_fractions or (heading.is_countable and is_small_count)
