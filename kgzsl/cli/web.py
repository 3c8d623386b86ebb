"""Commands that make pages: the report, and the server."""

from pathlib import Path
from typing import Any

import click

import kgzsl
from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl.cli.app import main
from kgzsl.cli.options import device_option, labels_option, run_option, templates_option, with_store
from kgzsl.store import KnowledgeStore


@main.command()
@click.argument("output", default="report.html", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--photos", metavar="PHOTO_OR_DIR", multiple=True, help="Photos to explain.")
@click.option("--evaluate", metavar="DIR_OR_FEATURES", help="Labelled photos to measure on.")
@labels_option
@click.option("--generalized", is_flag=True, help="Let the seen classes compete in --evaluate.")
@click.option(
    "--classes", metavar="A,B,C", help="Explain only these, and choose among them for --photos."
)
@templates_option
@run_option
@device_option
@with_store
def report(store: KnowledgeStore, output: Path, **options: Any) -> None:
    """Write one HTML page on a run, which works offline. OUTPUT defaults to report.html."""
    # Also keeps `--photos *.jpg` from writing over the second photo.
    if output.suffix.lower() not in (".html", ".htm"):
        raise KgzslError(
            f"The report would be written to {output}. Give a name that ends in .html, "
            "and one --photos for each photo or folder."
        )
    if not output.parent.is_dir():
        raise KgzslError(f"The folder {output.parent} does not exist. Create it first.")
    page = kgzsl.report(store, **options)
    page.save(output)
    click.echo(f"{page} written to {output}")


@main.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=defaults.PORT,
    show_default=True,
    help="0 takes any free one.",
)
@click.option("--read-only", is_flag=True, help="Refuse every change to the store.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs a token.")
@click.option(
    "--token", envvar="KGZSL_TOKEN", help="[default: KGZSL_TOKEN, else a new one if it is needed]"
)
@run_option
@device_option
@with_store
def serve(store: KnowledgeStore, **options: Any) -> None:
    """Serve a page to sort and correct photos in, an HTTP API and a SPARQL endpoint."""

    def announce(address: str) -> None:
        click.echo(f"Serving {store.path} at {address} (Ctrl-C stops it)")

    kgzsl.serve(store, announce=announce, **options)
