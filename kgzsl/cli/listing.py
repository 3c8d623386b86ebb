"""Commands that look up classes and their example photos."""

import json

import click

from kgzsl._util.render import table_text
from kgzsl.cli.app import main
from kgzsl.cli.options import format_option, with_store
from kgzsl.store import KnowledgeStore
from kgzsl.store.catalogue import Catalogue
from kgzsl.store.examples import stored_examples
from kgzsl.store.runs import latest_run


@main.command()
@click.argument("name", metavar="CLASS")
@format_option("text", "json")
@with_store
def find(store: KnowledgeStore, name: str, format: str) -> None:
    """Show which class a name means."""
    if format == "json":
        run = latest_run(store)
        _echo_json(Catalogue(store, run).details((run or store).find(name)))
        return
    ref = store.find(name)
    click.echo("\n".join(filter(None, [str(ref), store.classes.gloss(ref.node), f"<{ref.iri}>"])))


@main.command()
@click.argument("search", metavar="[TEXT]", default="")
@click.option("--parent", metavar="CLASS", help="List its children, or search only under it.")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True)
@format_option("table", "json")
@with_store
def classes(
    store: KnowledgeStore, search: str, parent: str | None, limit: int, format: str
) -> None:
    """Search the classes by name. With no text, list the top ones."""
    run = latest_run(store)
    above = (run or store).find(parent) if parent else None
    found = Catalogue(store, run).listing(search, above, limit=limit)
    if format == "json":
        _echo_json(found)
        return
    columns = ["label", "class", "children", "description"]
    click.echo(table_text(columns, [map(each.get, columns) for each in found["classes"]]))
    if found["total"] > limit:
        click.echo(f"and {found['total'] - limit:,} more, which a higher --limit shows")


@main.command()
@click.argument("name", metavar="[CLASS]", required=False)
@format_option("table", "json")
@with_store
def examples(store: KnowledgeStore, name: str | None, format: str) -> None:
    """List the photos that `add` or the server made examples of a class."""
    ref = (latest_run(store) or store).find(name) if name else None
    found = [example.to_dict() for example in stored_examples(store.snapshot(), ref)]
    if format == "json":
        _echo_json(found)
        return
    columns = ["label", "image", "id", "backbone"]
    click.echo(table_text(columns, [[each[key] or "" for key in columns] for each in found]))


def _echo_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=1))
