"""The command that serves the page and the HTTP API."""

from typing import Any

import click

import kgzsl
from kgzsl import defaults
from kgzsl.cli.app import main
from kgzsl.cli.options import device_option, run_option, with_store
from kgzsl.store import KnowledgeStore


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
