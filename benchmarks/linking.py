"""Measure the precision and recall of `load dbpedia` on WordNet's animals.

    python -m benchmarks.linking DATA_FOLDER

The stand-in graph is served by a local Virtuoso, without Lookup. A class is scored if
imagenet-wiki-links.csv gives it a title that the stand-in has. Its link is right if it is to one of
the class's titles. Precision is the share of right links among the scored classes that have a
link, and recall their share among all scored classes. A second pass leaves out the abstracts, which
the public endpoint reportedly no longer serves.
"""

import csv
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyoxigraph as ox

import kgzsl
from kgzsl.sources.dbpedia import load_dbpedia
from kgzsl.sources.dbpedia.titles import title_of
from kgzsl.store.vocab import DBO, class_id
from tests.sources.dbpedia.virtuoso import virtuoso


@dataclass
class Score:
    right: int
    wrong: dict[str, str]
    missed: list[str]

    @property
    def precision(self) -> float:
        return self.right / (self.right + len(self.wrong))

    @property
    def recall(self) -> float:
        return self.right / (self.right + len(self.wrong) + len(self.missed))


def score(store: kgzsl.KnowledgeStore, data: Path, ignore_case: bool = False) -> Score:
    fold = str.casefold if ignore_case else str
    quads = ox.parse(path=data / "dbpedia/animals-stand-in.ttl")
    present = {fold(title_of(quad.subject)) for quad in quads}
    links = {class_id(row["class"]): title_of(row["entity"]) for row in store.select("links")}
    result = Score(0, {}, [])
    with (data / "dbpedia/imagenet-wiki-links.csv").open(encoding="utf-8") as file:
        for wnid, *titles in csv.reader(file, skipinitialspace=True):
            if not (expected := present & set(map(fold, titles))):
                continue
            if wnid not in links:
                result.missed.append(titles[0])
            elif fold(links[wnid]) in expected:
                result.right += 1
            else:
                result.wrong[titles[0]] = links[wnid]
    return result


def report(data: Path, graph: Path) -> None:
    graphs = {"http://dbpedia.org": graph}
    with TemporaryDirectory() as folder, virtuoso(graphs, max_rows=10_000) as endpoint:
        store = kgzsl.KnowledgeStore(folder)
        kgzsl.load_wordnet(store, root="animal")
        print(load_dbpedia(store, endpoint))
        for rule, ignore_case in [("Exact title", False), ("Any letter case", True)]:
            result = score(store, data, ignore_case)
            print(f"{rule}: precision {result.precision:.1%}, recall {result.recall:.1%}")
            print(f"  {result.right} right, {len(result.wrong)} wrong: {result.wrong}")
            print(f"  {len(result.missed)} missed: {', '.join(result.missed)}")


def main(data: Path) -> None:
    whole = data / "dbpedia/animals-stand-in.ttl"
    print("With abstracts")
    report(data, whole)
    with TemporaryDirectory() as folder:
        bare = Path(folder, "bare.nt")
        ox.serialize((q for q in ox.parse(path=whole) if q.predicate != DBO.abstract), bare)
        print("\nWithout abstracts")
        report(data, bare)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
