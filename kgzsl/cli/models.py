"""Commands that train a model and use it on photos."""

from pathlib import Path
from typing import Any

import click

import kgzsl
from kgzsl import defaults
from kgzsl._util.errors import some
from kgzsl.cli.app import main
from kgzsl.cli.options import (
    device_option,
    format_option,
    labels_option,
    run_option,
    settings_option,
    templates_option,
    with_store,
)
from kgzsl.store import KnowledgeStore, Run


@main.command(context_settings={"show_default": True})
@click.option("--model", help="The learner. [default: blend, or kernel with a timm backbone]")
@click.option(
    "--backbone",
    help="A CLIP or SigLIP model, by Hugging Face name or folder, or a timm model. "
    f"[default: {defaults.BACKBONE}, or {defaults.PAPERS_BACKBONE} for the papers' learners]",
)
@click.option(
    "--prompt", help=f"The kind of picture, with {{}} for the class. [default: {defaults.PROMPT}]"
)
@templates_option
@click.option("--images", metavar="DIR", help="Fit the seen classes to a folder of class folders.")
@click.option("--features", metavar="FILE", help="Fit the seen classes to these features.")
@labels_option
@click.option("--seen", metavar="FILE", help="One class a line. [default: all that can be]")
@click.option("--split", metavar="NAME", help="A stored split, for --seen and --unseen.")
@click.option("--unseen", metavar="FILE", help="One class a line. [default: all others]")
@click.option(
    "--vectors",
    help="prompts, gloss, names, or a GloVe or word2vec file. "
    "[default: prompts, or gloss with a timm backbone]",
)
@click.option(
    "--text-encoder",
    help=f"A sentence-transformers model for gloss or names. [default: {defaults.TEXT_ENCODER}]",
)
@click.option("--run", metavar="NAME", help="Replaces a run of that name. [default: a new name]")
@click.option("--seed", default=0)
@click.option("--epochs", type=int, help="Short for --set epochs=N.")
@settings_option("A setting of the learner.")
@device_option
@with_store
def train(
    store: KnowledgeStore, epochs: int | None, settings: dict[str, Any], **options: Any
) -> None:
    """Learn a classifier for each class, from the store and any photos."""
    if epochs is not None:
        settings["epochs"] = epochs
    if own := settings.keys() & {"store", *options}:
        raise click.UsageError(f"--set is for the learner's settings. Give --{min(own)} instead.")
    click.echo(kgzsl.train(store, **options, **settings))


@main.command()
@click.argument("name", metavar="NAME_OR_TABLE")
@click.option("--parent", metavar="CLASS", multiple=True, help="What it is a kind of.")
@click.option("--description", metavar="TEXT", default="", help="What it looks like.")
@click.option("--attribute", "attributes", metavar="TEXT", multiple=True)
@click.option("--images", metavar="PHOTO_OR_DIR", help="A few photos that refine the class.")
@run_option
@with_store
def add(store: KnowledgeStore, name: str, run: str | None, **facts: Any) -> None:
    """Add a class, or a table of them, and use it with no training."""
    if Path(name).suffix.lower() in (".csv", ".tsv", ".xlsx") and not any(facts.values()):
        added = kgzsl.add_table(store, name, run=run)
    else:
        added = [kgzsl.add(store, name, run=run, **facts)]
    click.echo(f"Added {some(ref.label for ref in added)}")


@main.command()
def models() -> None:
    """List the learners, with what each needs and its settings."""
    from kgzsl.learn.registry import learners

    for learner in learners().values():
        settings = ", ".join(f"{name}={value}" for name, value in learner.settings({}).items())
        click.echo(f"{learner.name}: {learner.summary}\n  needs: {learner.needs}")
        click.echo(f"  settings: {settings or 'none'}")


@main.command()
@click.argument("photos", metavar="PHOTO_OR_DIR_OR_FEATURES...", nargs=-1, required=True)
@click.option("--classes", metavar="A,B,C", help="The candidates. [default: all of the run's]")
@click.option("--top", default=3, show_default=True, help="Classes to show for each photo.")
@click.option("--explain", is_flag=True, help="Give the reasons for each photo's best class.")
@format_option("table", "csv", "json", "turtle", "jsonld", "html")
@templates_option
@run_option
@device_option
@with_store
def predict(store: KnowledgeStore, format: str, **options: Any) -> None:
    """Name the classes of photos."""
    if format != "html":
        click.echo(kgzsl.predict(store, **options).render(format))
        return
    from kgzsl.web import Report, splits_scores

    options["explain"] |= splits_scores(Run(store, options["run"], quiet=True))
    predictions = kgzsl.predict(store, **options)
    click.echo(Report(store, predictions=predictions, templates=options["templates"]).html)


@main.command()
@click.argument("data", metavar="DIR_OR_FEATURES")
@labels_option
@click.option("--generalized", is_flag=True, help="Let the seen classes compete.")
@format_option("table", "json")
@run_option
@device_option
@with_store
def evaluate(store: KnowledgeStore, format: str, **options: Any) -> None:
    """Measure accuracy on a folder of class folders, or on a file of features."""
    click.echo(kgzsl.evaluate(store, **options).render(format))


@main.command()
@click.argument("folder", metavar="DIR")
@click.argument("output", metavar="FILE.safetensors")
@click.option("--backbone", default=defaults.BACKBONE, show_default=True)
@click.option("--workers", type=int, help="Spread the work over this many Ray workers.")
@click.option("--ray", metavar="ADDRESS", help="A running Ray cluster. [default: a private one]")
@device_option
def embed(**options: Any) -> None:
    """Save the features of a folder of class folders, for `train`, `evaluate` and `predict`."""
    click.echo(kgzsl.embed(**options))
