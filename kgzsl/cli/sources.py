"""Commands that load knowledge."""

from typing import TYPE_CHECKING

import click

import kgzsl
from kgzsl.cli.app import load, main
from kgzsl.cli.options import with_store
from kgzsl.sources import resources
from kgzsl.store import KnowledgeStore

if TYPE_CHECKING:
    from kgzsl.sources.rdf.importing import OnClash


@main.command()
def setup() -> None:
    """Fetch WordNet and spaCy's English model now, rather than on first need."""
    click.echo(f"WordNet: {resources.wordnet_dir()}\nspaCy model: {resources.spacy_model_dir()}")


@load.command()
@click.option("--root", metavar="CLASS", multiple=True, help="Only the classes under this one.")
@click.option("--path", metavar="DIR", help="Your own copy of WordNet 3.0.")
@click.option("--text/--no-text", default=True, help="Mine traits from glosses, and inflect names.")
@click.option("--replace", is_flag=True, help="Drop the classes of an earlier load.")
@with_store
def wordnet(
    store: KnowledgeStore, root: tuple[str, ...], path: str | None, text: bool, replace: bool
) -> None:
    """Load WordNet's nouns."""
    click.echo(kgzsl.load_wordnet(store, root, path, text, replace))


@load.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--format", metavar="SYNTAX", help="[default: from the file's extension]")
@click.option("--replace", is_flag=True, help="Let an export replace your sources and runs.")
@click.option("--keep-both", is_flag=True, help="Rename an export's that have the names of yours.")
@click.option("--text/--no-text", default=True, help="Mine traits from descriptions.")
@with_store
def rdf(
    store: KnowledgeStore,
    files: tuple[str, ...],
    format: str | None,
    replace: bool,
    keep_both: bool,
    text: bool,
) -> None:
    """Load RDF, OWL or OBO files, plain or gzipped.

    Each file is a source, and so is each named graph in it. Obsolete terms are left out, and their
    children move up. Invalid language tags are mended, and invalid OBO lines that give no name,
    definition or parent are left out, with a notice.

    In OWL, `some`, `value`, and `min` or `exactly` 1 or more give an attribute. `not (... some
    ...)`, `max 0` and `value false` deny one, and a named class in an intersection is a parent.
    The report counts the other expressions, which give nothing.
    """
    if replace and keep_both:
        raise click.UsageError("Give either --replace or --keep-both.")
    on_clash: OnClash = "replace" if replace else "keep-both" if keep_both else "refuse"
    for report in kgzsl.load_rdf(store, *files, format=format, on_clash=on_clash, text=text):
        click.echo(report)


@load.command()
@click.argument("location", metavar="PATH_OR_URL")
@click.option("--labels", metavar="FILE", help="A table (name, wnid) of what names mean.")
@click.option(
    "--threshold",
    type=float,
    help="The strength from which a class has an attribute. [default: AwA's own rule, else 0.5]",
)
@click.option(
    "--scale", type=float, help="The full strength of every column. [default: each column's own]"
)
@with_store
def attributes(
    store: KnowledgeStore,
    location: str,
    labels: str | None,
    threshold: float | None,
    scale: float | None,
) -> None:
    """Load attributes: your CSV or xlsx, AwA, CUB, att_splits.mat or AttributeGraph.json.

    A long table has the columns class and attribute, and may add relation, value, strength and
    wnid. A wide table has a class column and one for each attribute. A name that the store lacks
    becomes a new class. End the URL of a folder with /.

    \b
    yes, true, x, 1     The class has the attribute.
    no, false, 0, none  It lacks it. A benchmark's noughts deny nothing.
    0.6, 0,6, 60%       A strength.
    red; white          Values of the heading, as is 4 under "legs".
    empty, -, ?, -1     Unknown.

    A column's numbers are strengths if its heading or --scale gives a scale, or if they go up to
    1. They are percentages if they pass 10 under an adjective, a marking or a single part. Under a
    quantity, such as "span (cm)", they are values. Unclear columns are refused: head them "furry
    (0-5)" for strengths, or "grade=" for values.
    """
    click.echo(
        kgzsl.load_attributes(store, location, labels=labels, threshold=threshold, scale=scale)
    )


@load.command()
@click.argument("file")
@click.option("--name", metavar="COLUMN", help="The names.")
@click.option("--parent", metavar="COLUMN", help="The parents, by name or by id.")
@click.option("--id", metavar="COLUMN", help="The ids.")
@click.option("--levels", metavar="A,B,C", help="The ranks or levels, from the top down.")
@click.option("--path", metavar="COLUMN", help="The paths, such as A > B > C.")
@click.option("--description", metavar="COLUMN", help="The descriptions.")
@click.option("--synonyms", metavar="COLUMN", help="Further names.")
@click.option("--common-name", metavar="COLUMN", help="Common names, which become the labels.")
@click.option("--children", metavar="KEY", help="Where a JSON record lists its kinds.")
@click.option("--ignore", metavar="A,B", help="Columns to leave out.")
@click.option("--names", metavar="FILE", help="A second table, with names for the first one's ids.")
@click.option("--root", metavar="CLASS", multiple=True, help="Only the classes under this one.")
@with_store
def taxonomy(
    store: KnowledgeStore,
    file: str,
    names: str | None,
    root: tuple[str, ...],
    **columns: str | None,
) -> None:
    """Load your own classes from a table, a list of names or paths, or JSON.

    Usual headings need no option. Give any other column by its heading or number.

    Case, spaces and hyphens do not tell names apart, but digits, signs and accents do. Commas or
    semicolons separate synonyms. To hang classes under one of the store, name it as their parent
    and give it no row. A cycle, an ambiguous parent or rows that disagree stop the load. A row that
    starts with "# " is a comment above the header, or where it has no second value.

    A taxonomic synonym's row adds its name to the accepted class. In columns of levels where each
    top class is named once, a blank repeats the cell above.
    """
    given = {role: column for role, column in columns.items() if column}
    click.echo(kgzsl.load_taxonomy(store, file, columns=given, names=names, root=root))


@load.command()
@click.option("--endpoint", metavar="URL", help="A SPARQL endpoint. [default: the public DBpedia]")
@click.option(
    "--lookup",
    metavar="URL",
    help="A DBpedia Lookup service, or none. [default: the public one, with the public endpoint]",
)
@click.option("--links", metavar="FILE", help="Your own links, in the columns class and entity.")
@click.option("--root", metavar="CLASS", multiple=True, help="Only the classes under this one.")
@with_store
def dbpedia(
    store: KnowledgeStore,
    endpoint: str | None,
    lookup: str | None,
    links: str | None,
    root: tuple[str, ...],
) -> None:
    """Link classes to DBpedia, and copy what it says of them."""
    click.echo(kgzsl.load_dbpedia(store, endpoint, lookup, links, root))
