"""The demo: the main job in one command."""

import shlex
import shutil
import sys
from contextlib import chdir

import click

import kgzsl
from kgzsl._util.paths import PHOTOS
from kgzsl.cli.app import main
from kgzsl.cli.options import with_store
from kgzsl.store import KnowledgeStore

_CLASSES = ["serval.n.01", "horse.n.01", "dolphin.n.02"]
_NEXT_COMMANDS = [
    "predict YOUR_PHOTO.jpg --explain",
    "explain serval --run {papers} --format turtle",
    "query imscs --bind class=serval",
    "train  # with the descriptions too",
]


@main.command()
@with_store
def demo(store: KnowledgeStore) -> None:
    """Explain three unseen animals as the papers do, then classify and explain real photos."""
    if store.exists and any(graph.name == "wordnet" for graph in store.info()):
        click.echo("Using the WordNet that is already in the store", err=True)
    else:
        click.echo(kgzsl.load_wordnet(store, root="animal"), err=True)
    papers = kgzsl.train(store, "kernel")
    click.echo(papers, err=True)
    click.echo("\nUnseen classes, and the seen ones that they are recognised from:\n")
    click.echo(f"{kgzsl.explain(store, _CLASSES, run=papers)}\n")

    # Two prompts for each class, and not three, keep the demo short. `train` reuses them.
    click.echo(kgzsl.train(store, facts="name+parent"), err=True)
    with chdir(PHOTOS):  # so that the photos are shown by name alone
        predictions = kgzsl.predict(store, ".", explain=True)
    click.echo(f"\nPhotos, among all these classes:\n\n{predictions}\n\nTry next:")
    program = ["kgzsl" if shutil.which("kgzsl") else sys.argv[0]]
    if store.path != KnowledgeStore.default_path():
        program += ["--store", str(store.path)]
    for command in _NEXT_COMMANDS:
        click.echo(f"  {shlex.join(program)} {command.format(papers=papers.name)}")
