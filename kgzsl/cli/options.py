"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce, wraps
from typing import Any

import click

from kgzsl import defaults
from kgzsl.store import KnowledgeStore

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def with_store(command: Command) -> Command:
    """Add `--store` and `--queries`, and pass the store as the first argument."""

    @click.option(
        "--store", "store_dir", metavar="DIR", help="[default: KGZSL_STORE, else ./kgzsl-store]"
    )
    @click.option("--queries", metavar="DIR", help="Your own .rq files, which replace kgzsl's.")
    @wraps(command)
    def wrapper(store_dir: str | None, queries: str | None, **options: Any) -> None:
        with KnowledgeStore(store_dir or click.get_current_context().obj, queries) as store:
            command(store, **options)

    return wrapper


def format_option(*formats: str) -> Decorator:
    """Add `--format`, with the first of `formats` as its default."""
    return click.option(
        "--format", type=click.Choice(formats), default=formats[0], show_default=True
    )


def all_of(*decorators: Decorator) -> Decorator:
    """As the decorators would be, written one below the other."""
    return lambda command: reduce(lambda c, decorate: decorate(c), reversed(decorators), command)


def assignments(
    _: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    """Parse the `NAME=VALUE` arguments of an option."""
    if not all("=" in value for value in values):
        raise click.BadParameter(f"write it as {option.metavar}.")
    pairs = (value.split("=", 1) for value in values)
    return {name.strip("? ").replace("-", "_"): value for name, value in pairs}


def settings_option(help: str) -> Decorator:
    return click.option(
        "--set", "settings", metavar="NAME=VALUE", multiple=True, callback=assignments, help=help
    )


run_option = click.option("--run", metavar="NAME", help="The run to use. [default: the latest]")
device_option = click.option(
    "--device", default="auto", show_default=True, help="cpu, cuda, cuda:N, or auto."
)
labels_option = click.option(
    "--labels", metavar="FILE", help="A table that gives each `name` in the data its `wnid`."
)
templates_option = click.option(
    "--templates", metavar="DIR", help="Your own templates, which replace kgzsl's."
)
candidate_options = all_of(
    click.option(
        "--classes",
        metavar="A,B|FILE",
        help="The candidates. Each stands for its descendants too. [default: all of the run's]",
    ),
    click.option("--under", metavar="CLASS", multiple=True, help="All classes under this one."),
    click.option("--query", metavar="SPARQL|FILE", help="The classes that it selects."),
    click.option(
        "--confidence",
        type=float,
        help=f"The probability that an answer must reach. [default: {defaults.CONFIDENCE}]",
    ),
)
