"""Commands for splits, analyses and comparisons."""

from importlib import import_module
from typing import Any

import click

from kgzsl import defaults
from kgzsl.cli.app import main
from kgzsl.cli.options import (
    Decorator,
    all_of,
    device_option,
    format_option,
    labels_option,
    run_option,
    settings_option,
    with_store,
)
from kgzsl.store import KnowledgeStore
from kgzsl.store.splits import read_split


def _api() -> Any:
    return import_module("kgzsl.experiments")  # it imports torch and matplotlib


def _show(table: Any, format: str, plot: str | None) -> None:
    click.echo(table.render(format))
    if plot:
        table.plot(plot)


_output = all_of(
    format_option("table", "markdown", "csv", "json"),
    click.option("--plot", metavar="FILE_OR_DIR", help="Also draw it, as PNG, SVG or PDF."),
)
_photos = all_of(click.argument("data", metavar="DIR_OR_FEATURES"), labels_option, device_option)
_ratings = click.option("--ratings", metavar="SHEET", multiple=True, help="A filled rating sheet.")
_classes = all_of(
    click.argument("classes", metavar="[CLASS]...", nargs=-1),
    click.option("--seed", default=0, help="For the random choice of classes."),
)
_derivation = all_of(
    click.option("--seen", metavar="FILE", help="One class a line. [default: the backbone's]"),
    click.option("--among", metavar="FILE", help="Only these classes can be unseen."),
    click.option("--backbone", default=defaults.PAPERS_BACKBONE, help="Its classes are seen."),
    with_store,
)


@main.group(context_settings={"show_default": True})
def split() -> None:
    """Store a choice of seen and unseen classes under a name."""


@split.command("one-hop")
@click.option("--name", default="one-hop")
@_derivation
def one_hop(store: KnowledgeStore, **options: Any) -> None:
    """The parents and children of the seen classes are unseen."""
    click.echo(_api().one_hop_split(store, **options))


@split.command()
@click.option("--name", default="dense")
@click.option("--neighbours", type=click.IntRange(1), default=3, help="How many count as dense.")
@_derivation
def dense(store: KnowledgeStore, **options: Any) -> None:
    """The densely connected part of the one-hop split, like ImageNet*."""
    click.echo(_api().dense_split(store, **options))


@split.command()
@click.argument("seen", metavar="SEEN_FILE")
@click.argument("unseen", metavar="UNSEEN_FILE")
@click.option("--name", required=True)
@with_store
def lists(store: KnowledgeStore, **options: Any) -> None:
    """Your own split, from two files with one class a line."""
    click.echo(_api().listed_split(store, **options))


@split.command()
@click.argument("name")
@with_store
def show(store: KnowledgeStore, name: str) -> None:
    """List the classes of a stored split."""
    for side, refs in zip(["seen", "unseen"], read_split(store, name), strict=True):
        click.echo("\n".join(f"{side}\t{ref.id}\t{ref.label}" for ref in refs))


@main.group()
def analyze() -> None:
    """Tables and plots of how a run transfers, errs and explains."""


def _analysis(name: str, function: str, help: str, *options: Decorator) -> None:
    """Add a command that shows what a function of `kgzsl.experiments` returns."""

    @analyze.command(name, help=help)
    @all_of(*options, _output, run_option, with_store)
    def command(store: KnowledgeStore, format: str, plot: str | None, **arguments: Any) -> None:
        _show(getattr(_api(), function)(store, **arguments), format, plot)


_analysis("errors", "error_sources", "Whether mistakes go to seen or unseen classes.", _photos)
_analysis(
    "weights",
    "imsc_weights",
    "The weights of some classes' impressive seen classes (IMSCs).",
    _classes,
    click.option("--sample", default=6, show_default=True, help="How many, if none is named."),
)
_analysis("counts", "imsc_counts", "How many IMSCs the unseen classes have.")
_analysis("removal", "imsc_removal", "Accuracy with one or all IMSCs removed.", _photos)
_analysis("faithfulness", "faithfulness", "The top IMSC's effect against a random one.", _photos)
_analysis("transfer", "transfer_outcomes", "Successful and failed transfer.", _photos, _ratings)
_analysis("kinds", "transfer_kinds", "Accuracy by kind of transfer.", _photos)
_analysis(
    "coverage",
    "attribute_coverage",
    "Classes by how many attributes they share with their IMSCs.",
    click.argument("data", metavar="[DIR_OR_FEATURES]", required=False),
    labels_option,
    device_option,
    _ratings,
)
_analysis("class-map", "class_map", "ACPSG's classes with and without the latent space.")


@analyze.command()
@_classes
@click.option("--sample", type=int, help="How many, if none is named. [default: all]")
@click.option("--output", metavar="FILE.csv", help="A new file. [default: standard output]")
@run_option
@with_store
def sheet(store: KnowledgeStore, **options: Any) -> None:
    """A CSV sheet on which people rate explanations."""
    text = _api().rating_sheet(store, **options)
    click.echo(f"Wrote {options['output']}" if options["output"] else text)


@analyze.command()
@click.argument("sheets", nargs=-1, required=True)
@_output
def tally(sheets: tuple[str, ...], format: str, plot: str | None) -> None:
    """The majority's grades in filled rating sheets, one from each rater."""
    _show(_api().tally(sheets), format, plot)


@main.command()
@click.argument("sources", metavar="EXPERIMENT.toml | DIR_OR_FEATURES...", nargs=-1, required=True)
@click.option("--data", "folder", metavar="DIR", default=".", help="What paths are relative to.")
@click.option("--model", "models", multiple=True, help="A learner, or a label in the file.")
@click.option("--seeds", type=click.IntRange(1), help="How many. [default: the file's, else 3]")
@settings_option("A setting, for the learners that have it.")
@click.option("--features-dir", metavar="DIR", help="Keep and reuse extracted features here.")
@click.option("--backbone", help=f"A pretrained timm model. [default: {defaults.PAPERS_BACKBONE}]")
@click.option("--images", "--features", metavar="DIR_OR_FEATURES", help="The data to train on.")
@click.option("--train-labels", metavar="FILE", help="Like --labels, for the data to train on.")
@click.option("--vectors", help="gloss, names, or a GloVe or word2vec file.")
@click.option("--split", metavar="NAME", help="A stored split, or one-hop or dense.")
@click.option("--seen", metavar="FILE", help="One class a line.")
@click.option("--unseen", metavar="FILE", help="One class a line.")
@labels_option
@click.option("--generalized", is_flag=True, help="Measure the generalized figures as well.")
@all_of(_output, device_option, with_store)
def compare(
    store: KnowledgeStore,
    sources: tuple[str, ...],
    folder: str,
    models: tuple[str, ...],
    seeds: int | None,
    settings: dict[str, str],
    features_dir: str | None,
    format: str,
    plot: str | None,
    device: str,
    **options: Any,
) -> None:
    """Compare learners over several seeds, on test sets or as an experiment file says.

    The store stays as it is.
    """
    if not any(source.lower().endswith(".toml") for source in sources):
        experiment = _api().Experiment(_content(sources, options), folder)
    elif extra := [*sources[1:], *(f"--{n}".replace("_", "-") for n in options if options[n])]:
        raise click.UsageError(f"An experiment file takes no {extra[0]}. Put that in the file.")
    else:
        experiment = _api().Experiment.read(sources[0], folder)
    if models:
        experiment.select(models)
    if seeds:
        experiment.seeds = list(range(seeds))
    for name, value in settings.items():
        experiment.override(name, value)
    _show(_api().compare(store, experiment, features_dir=features_dir, device=device), format, plot)


def _content(tests: tuple[str, ...], options: dict[str, Any]) -> dict[str, Any]:
    """The experiment file that says the same as the options of `compare`."""

    def table(**keys: str) -> dict[str, Any]:
        return {key: options[option] for key, option in keys.items() if options[option]}

    test = table(labels="labels", generalized="generalized")
    return {
        **table(backbone="backbone"),
        "train": table(data="images", labels="train_labels", vectors="vectors"),
        "split": table(name="split", seen="seen", unseen="unseen"),
        "test": [{"data": data, **test} for data in tests],
    }
