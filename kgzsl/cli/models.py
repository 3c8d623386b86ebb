"""Commands that train a model and use it on photos."""

from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

import kgzsl
from kgzsl import defaults
from kgzsl._util.errors import some
from kgzsl._util.progress import log
from kgzsl.cli.app import main
from kgzsl.cli.options import (
    candidate_options,
    device_option,
    format_option,
    labels_option,
    run_option,
    settings_option,
    templates_option,
    with_store,
)
from kgzsl.store import KnowledgeStore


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
@click.option("--images", metavar="DIR_OR_TABLE", help="Fit the seen classes to labelled photos.")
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
    only_photos = facts["images"] and sum(map(bool, facts.values())) == 1
    click.echo(f"Added {'photos of ' if only_photos else ''}{some(ref.label for ref in added)}")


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
@candidate_options
@click.option("--top", default=3, show_default=True, help="Classes to show for each photo.")
@click.option("--sort-into", metavar="DIR", help="Link the photos into a folder for each answer.")
@click.option("--explain", is_flag=True, help="Give the reasons for each photo's best class.")
@format_option("table", "csv", "json", "turtle", "jsonld", "html")
@templates_option
@run_option
@device_option
@with_store
def predict(store: KnowledgeStore, format: str, photos: tuple[str, ...], **options: Any) -> None:
    """Name the classes of photos: as exactly as is likely enough, or "none of these"."""
    from kgzsl.classify.formats import lines

    each = {name: options.pop(name) for name in ["top", "explain", "sort_into"]}
    if each["explain"] and format == "csv":
        log.warning("CSV has no place for explanations. The other formats give them.")
    classifier = kgzsl.Classifier(store, **_given(options))
    if format == "html":
        each["explain"] |= classifier.decider.scorer.model.splits_scores
        predictions = classifier.predict(photos, **each)
        click.echo(kgzsl.Report(store, (), predictions, templates=options["templates"]).html)
        return
    stream = classifier.pipe(photos, **each)
    first = list(islice(stream, 1))  # so that bad input prints nothing but its message
    for line in lines(chain(first, stream), format, classifier.run, classifier.templates):
        click.echo(line)


@main.command()
@click.argument("data", metavar="DIR_OR_TABLE_OR_FEATURES")
@labels_option
@click.option("--generalized", is_flag=True, help="Let the seen classes compete.")
@click.option("--open", is_flag=True, help="Score the answers that `predict` gives.")
@candidate_options
@click.option("--plot", metavar="FILE", help="With --open: draw right against named.")
@format_option("table", "json")
@run_option
@device_option
@with_store
def evaluate(store: KnowledgeStore, format: str, plot: str | None, **options: Any) -> None:
    """Measure accuracy on class folders, a table or COCO file of labels, or features."""
    if plot and not options["open"]:
        raise click.UsageError("--plot draws the answers' figures. Add --open.")
    result = kgzsl.evaluate(store, **_given(options))
    click.echo(result.render(format))
    if plot:
        result.plot(plot)


@main.command()
@click.argument("folder", metavar="DIR_OR_TABLE")
@click.argument("output", metavar="FILE.safetensors")
@click.option("--backbone", default=defaults.BACKBONE, show_default=True)
@click.option("--workers", type=int, help="Spread the work over this many processes.")
@click.option("--ray", metavar="ADDRESS", help="Run the workers on this Ray cluster.")
@device_option
def embed(**options: Any) -> None:
    """Save the features of photos, labelled or not, for `train`, `evaluate` and `predict`."""
    click.echo(kgzsl.embed(**options))


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}
