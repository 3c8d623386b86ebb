"""Print the tables of docs/accuracy.md that are of a vision-language backbone."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.accuracy import answers, review, shortlist, top1, traits
from benchmarks.accuracy.photo_sets import PhotoSets
from kgzsl import defaults

_TABLES = {
    "own-classes": (top1.OWN_CLASSES, top1.own_classes),
    "animals": (top1.ANIMALS, top1.animals),
    "shortlist": (shortlist.SHORTLIST, shortlist.shortlist),
    "answers": (answers.ANSWERS, answers.answers),
    "none": (answers.NONE, answers.none_of_these),
    "review": (review.REVIEW, review.review),
    "traits": (traits.VERDICTS, traits.verdicts),
    "traits-control": (traits.CONTROL, traits.control),
    "heat-maps": (traits.BLANKING, traits.blanking),
}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(_TABLES)))
@click.option("--data", envvar="KGZSL_TEST_DATA", required=True, type=click.Path(True))
@click.option("--backbone", default=defaults.BACKBONE, show_default=True)
@click.option("--features", metavar="DIR", help="Keeps the photos' features for the next time.")
def main(tables: tuple[str, ...], data: str, backbone: str, features: str | None) -> None:
    with TemporaryDirectory() as scratch:
        sets = PhotoSets(Path(data), backbone, Path(features or scratch), Path(scratch))
        for heading, rows in (_TABLES[name] for name in tables or _TABLES):
            click.echo(f"\n| {' | '.join(heading)} |\n{'| --- ' * len(heading)}|")
            for row in rows(sets):
                click.echo(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
