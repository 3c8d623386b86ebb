"""Commands that explain."""

from typing import Any

import click

import kgzsl
from kgzsl.cli.app import main
from kgzsl.cli.options import format_option, run_option, templates_option, with_store
from kgzsl.store import KnowledgeStore


@main.command()
@click.argument("classes", metavar="[CLASS]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every unseen class of the run.")
@click.option(
    "--from", "seen", metavar="CLASS", multiple=True, help="In place of the learned seen classes."
)
@click.option("--against", metavar="CLASS", multiple=True, help="Say what tells it from this one.")
@templates_option
@format_option("text", "json", "turtle", "jsonld", "html")
@run_option
@with_store
def explain(
    store: KnowledgeStore, classes: tuple[str, ...], everything: bool, format: str, **options: Any
) -> None:
    """Say how a class looks, what tells it from its look-alikes, and how it is recognised."""
    if bool(classes) == everything:
        raise click.UsageError("Name the classes to explain, or else give --all.")
    explanations = kgzsl.explain(store, classes or None, **options)
    if format == "html":
        click.echo(kgzsl.Report(store, explanations, templates=options["templates"]).html)
    else:
        click.echo(explanations.render(format))
