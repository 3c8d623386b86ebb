"""Commands that look into the store, or take something out of it."""

import json
from dataclasses import asdict
from signal import SIG_DFL, SIGINT, signal
from typing import Any

import click

import kgzsl
from kgzsl._util.render import table_text
from kgzsl.cli.app import main
from kgzsl.cli.options import assignments, format_option, run_option, with_store
from kgzsl.store import KnowledgeStore
from kgzsl.store.folder import FORMAT


@main.command()
@click.argument("sparql", metavar="[SPARQL_OR_FILE_OR_SAVED_NAME]", required=False)
@click.option("--format", type=click.Choice(["table", "csv", "json", "turtle"]))
@click.option(
    "--bind",
    metavar="VARIABLE=CLASS",
    multiple=True,
    callback=assignments,
    help="Fix a variable's value.",
)
@click.option("--language", metavar="TAG", help="Of labels and descriptions. [default: en]")
@click.option("--allow-service", is_flag=True, help="Let SERVICE clauses reach other endpoints.")
@with_store
def query(
    store: KnowledgeStore,
    sparql: str | None,
    format: str | None,
    bind: dict[str, str],
    language: str | None,
    allow_service: bool,
) -> None:
    """Query all graphs. With no query, list the saved ones."""
    if sparql is None:
        click.echo(table_text(["name", "selects"], store.queries.saved().items()))
        return
    # Python would see Ctrl-C only once Oxigraph has a row, which can take hours.
    usual = signal(SIGINT, SIG_DFL)
    try:
        options: dict[str, Any] = {"language": language, **bind}
        click.echo(store.query(sparql, allow_service=allow_service, **options).render(format))
    finally:
        signal(SIGINT, usual)


@main.command()
@format_option("table", "json")
@with_store
def info(store: KnowledgeStore, format: str) -> None:
    """List the sources and runs in the store."""
    graphs = store.info()
    if format == "json":
        click.echo(json.dumps({"format": FORMAT, "graphs": list(map(asdict, graphs))}, indent=1))
        return
    click.echo(f"{store.path} (format {FORMAT})")
    rows = [[g.name, g.kind, f"{g.triples:,}", g.created[:19].replace("T", " ")] for g in graphs]
    click.echo(table_text(["name", "kind", "triples", "created (UTC)"], rows))


@main.command()
@click.argument("file", required=False)
@click.option("--graph", metavar="NAME", multiple=True, help="Only this source or run.")
@click.option("--format", metavar="SYNTAX", help="[default: from the extension, else trig]")
@with_store
def export(
    store: KnowledgeStore, file: str | None, graph: tuple[str, ...], format: str | None
) -> None:
    """Write the store's RDF to FILE, or to standard output.

    A .trig, .nq or .jsonld FILE, with the folder FILE.arrays, is a backup that `load rdf` restores.
    """
    store.export(file, graph, format)


@main.command()
@click.argument("names", nargs=-1, required=True)
@run_option
@with_store
def remove(store: KnowledgeStore, names: tuple[str, ...], run: str | None) -> None:
    """Remove classes, or sources and runs by the names that `info` shows.

    A class of a loaded source goes by an edit, which `undo` takes back. Its children move up.
    A blend or kernel run forgets them at once.
    """
    click.echo(f"Removed {', '.join(kgzsl.remove(store, *names, run=run))}")


@main.command()
@format_option("text", "json")
@run_option
@with_store
def check(store: KnowledgeStore, format: str, run: str | None) -> None:
    """Validate the store with SHACL and HermiT, and say where its knowledge is thin."""
    report = kgzsl.check(store, run=run)
    click.echo(report.render(format))
    if not report.ok:
        raise click.exceptions.Exit(1)
