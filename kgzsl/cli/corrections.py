"""Commands that correct the graph, and show what that did."""

from typing import Any

import click

import kgzsl
from kgzsl.cli.app import main
from kgzsl.cli.options import device_option, format_option, labels_option, run_option, with_store
from kgzsl.store import KnowledgeStore


@main.command()
@click.argument("cls", metavar="CLASS")
@click.option("--name", metavar="TEXT", help="Its new name. The old one still finds it.")
@click.option("--parent", metavar="CLASS", multiple=True, help="These replace its parents.")
@click.option("--description", metavar="TEXT", help="What it looks like, in place of its own.")
@click.option("--attribute", "attributes", metavar="TEXT", multiple=True, help="It has this.")
@click.option("--not", "lacks", metavar="TEXT", multiple=True, help="It lacks this attribute.")
@format_option("text", "json")
@run_option
@with_store
def edit(store: KnowledgeStore, cls: str, format: str, **changes: Any) -> None:
    """Correct a class of any source. A blend or kernel run follows at once."""
    click.echo(kgzsl.edit(store, cls, **changes).render(format))


@main.command()
@click.argument("cls", metavar="[CLASS]", required=False)
@format_option("table", "json")
@with_store
def edits(store: KnowledgeStore, cls: str | None, format: str) -> None:
    """List the edits, or those of one class."""
    click.echo(kgzsl.edits(store, cls).render(format))


@main.command()
@click.argument("number", metavar="[EDIT]", type=int, required=False)
@format_option("text", "json")
@run_option
@with_store
def undo(store: KnowledgeStore, number: int | None, format: str, run: str | None) -> None:
    """Take back an edit by the number that `edits` shows, or else the last."""
    undone = kgzsl.undo(store, number, run=run)
    click.echo(undone.render(format) if format == "json" else f"Undone: {undone}")


@main.command()
@click.argument("before", metavar="[RUN]", required=False)
@click.argument("after", metavar="[RUN]", required=False)
@click.option("--images", metavar="DIR", help="Labelled photos, or their features, to score.")
@labels_option
@click.option("--top", default=10, show_default=True, help="How many of each list to show.")
@format_option("text", "json")
@device_option
@with_store
def diff(store: KnowledgeStore, format: str, **options: Any) -> None:
    """Show how two runs differ, or what its last change did to the latest.

    RUN@previous is a run before its last edit or addition, and RUN@oldest before its first.
    """
    click.echo(kgzsl.diff(store, **options).render(format))
