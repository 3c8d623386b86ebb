"""How many of a run's unseen classes share a rare attribute or keyword with a seen class of theirs.

python -m benchmarks.coverage STORE
"""

import sys
from collections import Counter

import kgzsl
from kgzsl.explain.ranking import DISTINCTIVE_SHARE, shared_traits
from kgzsl.explain.traits import Traits


def coverage(store):
    """A trait is rare if under a quarter of the graph's classes have it, inherited or not."""
    run = kgzsl.Run(store)
    classes, traits = run.store.classes, Traits(run.store)
    top = {node for seen in run.seen for node in classes.ancestors(seen)}
    nodes = [row["child"] for row in run.store.select("hierarchy") if not row["parent"]]
    graph = [node for node in nodes if top & classes.ancestors(node).keys()]
    holders = Counter(trait for node in graph for trait in traits.held(node))
    counts = Counter()
    for each in kgzsl.explain(store):
        shared = shared_traits(traits, each.ref, [imsc.ref for imsc in each.imscs])
        rare = [s for s in shared if holders[s.trait] < DISTINCTIVE_SHARE * len(graph)]
        counts["stated of both classes"] += any(s.ancestor is None for s in rare)
        counts["stated or inherited"] += bool(rare)
        counts["in the text"] += any(s.kind in ("attribute", "keyword") for s in each.evidence)
    return {name: count / len(run.unseen) for name, count in counts.items()}


if __name__ == "__main__":
    for name, share in coverage(kgzsl.KnowledgeStore(sys.argv[1])).items():
        print(f"{name}: {share:.1%}")
