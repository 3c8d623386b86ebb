"""Which transfers work, by their kind and by their attributes: X-ZSL's Sections 5.4.3 and 5.5."""

from collections import Counter
from collections.abc import Iterable

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl.classify.evaluation import evaluate
from kgzsl.classify.metrics import hit_share
from kgzsl.experiments.imscs import transferring_run
from kgzsl.experiments.plots import bars
from kgzsl.experiments.ratings import GRADES, METRICS, Sheets, Verdicts, read_verdicts
from kgzsl.experiments.table import Row, Share, Table, mean_share, share
from kgzsl.explain.taxonomy import Taxonomy
from kgzsl.explain.traits import Trait, Traits
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.vocab import class_id

_KINDS = ("ancestor", "sibling", "ancestor-sibling", "other")
_KIND_OF_RELATION = {"ancestor": "ancestor", "descendant": "ancestor", "sibling": "sibling"}
_GROUPS = {"over 10": 11, "5 to 10": 5, "under 5": 0}  # each with its fewest common attributes


def transfer_outcomes(
    store: KnowledgeStore,
    data: StrPath,
    *,
    labels: StrPath | None = None,
    ratings: Sheets = (),
    run: str | Run | None = None,
    device: str = "auto",
) -> Table:
    """Each class's kind of transfer, and whether it worked: it failed if Hit@2 is 0.

    With filled rating sheets, the summary also divides the rated classes by their outcome and by
    whether their explanation's rationality is good.
    """
    trained = transferring_run(store, run)
    verdicts = _verdicts(trained, ratings)["rationality"]
    evaluation = evaluate(trained.store, data, labels=labels, run=trained.name, device=device)
    taxonomy = Taxonomy(trained.store)
    rows: list[Row] = [
        {
            "class": ref.id,
            "label": ref.label,
            "kind": _kind(taxonomy, trained, ref.node),
            "transfer": "successful" if min(ranks) <= 2 else "failed",
            **{f"hit@{k}": Share(hit_share(k, ranks)) for k in (1, 2)},
        }
        for ref, ranks in evaluation.unseen_ranks.items()
    ]
    outcomes = Counter(row["transfer"] for row in rows)
    summary = {name: share(outcomes[name], len(rows)) for name in ("successful", "failed")}
    rated = Counter(
        (row["transfer"], verdicts[row["class"]] == "good")
        for row in rows
        if verdicts.get(row["class"]) in GRADES
    )
    if ratings:
        summary |= {
            f"{name}, {'good' if good else 'not good'}": share(rated[name, good], rated.total())
            for name in summary
            for good in (True, False)
        }
    draw = bars("Transfer to each unseen class", "label", "hit@1", "hit@2")
    return Table("transfer", rows, draw, {**summary, "split": trained.split_hash})


def transfer_kinds(
    store: KnowledgeStore,
    data: StrPath,
    *,
    labels: StrPath | None = None,
    run: str | Run | None = None,
    device: str = "auto",
) -> Table:
    """The successful transfers by what their IMSCs are to the class, as in Table 11."""
    outcomes = transfer_outcomes(store, data, labels=labels, run=run, device=device)
    successful = [row for row in outcomes.rows if row["transfer"] == "successful"]

    def row(kind: str) -> Row:
        members = [row for row in successful if row["kind"] == kind]
        return {
            "kind": kind,
            "successful": len(members),
            "failed": sum(row["kind"] == kind for row in outcomes.rows) - len(members),
            "share": share(len(members), len(successful)),
            **{name: mean_share(row[name] for row in members) for name in ("hit@1", "hit@2")},
        }

    draw = bars("Successful transfers by kind", "kind", "share", "hit@1", "hit@2")
    note = "The share and the hits are those of the successful transfers, as means over classes."
    return Table("kinds", list(map(row, _KINDS)), draw, outcomes.summary, note)


def attribute_coverage(
    store: KnowledgeStore,
    data: StrPath | None = None,
    *,
    labels: StrPath | None = None,
    ratings: Sheets = (),
    run: str | Run | None = None,
    device: str = "auto",
) -> Table:
    """The unseen classes by how many loaded attributes they share with an IMSC, as in Table 10.

    `data` adds each group's accuracy, and filled rating sheets add its grades.
    """
    if labels and not data:
        raise KgzslError("--labels needs labelled photos. Give those too, or leave it out.")
    trained = transferring_run(store, run)
    verdicts, traits = _verdicts(trained, ratings), Traits(trained.store)
    accuracy = {}
    if data:
        evaluation = evaluate(trained.store, data, labels=labels, run=trained.name, device=device)
        accuracy = {ref.id: value for ref, value in evaluation.per_class.items()}

    def asserted(nodes: Iterable[NamedNode]) -> set[Trait]:
        return {trait for node in nodes for trait, how in traits.own(node).items() if how.asserted}

    groups: dict[str, list[str]] = {name: [] for name in _GROUPS}
    trained.store.classes.lookups.expect(trained.unseen)
    for node in trained.unseen:
        common = len(asserted([node]) & asserted(imsc.ref.node for imsc in trained.imscs(node)))
        group = next(name for name, least in _GROUPS.items() if common >= least)
        groups[group].append(class_id(node))

    def row(name: str, members: list[str]) -> Row:
        figures = {"share": share(len(members), len(trained.unseen))}
        if data:
            figures["accuracy"] = mean_share(accuracy[each] for each in members if each in accuracy)
        for metric in METRICS if ratings else ():
            figures |= _grade_shares(metric, [verdicts[metric].get(each) for each in members])
        return {"common attributes": name, "classes": len(members), **figures}

    rows = [row(*group) for group in groups.items()]
    draw = bars("Unseen classes by attribute coverage", "common attributes", *list(rows[0])[2:])
    return Table("coverage", rows, draw, {"split": trained.split_hash})


def _kind(taxonomy: Taxonomy, run: Run, unseen: NamedNode) -> str:
    relations = (taxonomy.relation(unseen, imsc.ref.node) for imsc in run.imscs(unseen))
    kinds = {_KIND_OF_RELATION.get(relation[0]) for relation in relations if relation}
    return "-".join(sorted(filter(None, kinds))) or "other"


def _verdicts(run: Run, sheets: Sheets) -> Verdicts:
    verdicts = read_verdicts(sheets)
    unseen = set(map(class_id, run.unseen))
    if others := sorted(verdicts[METRICS[0]].keys() - unseen):
        raise KgzslError(
            f"The sheets rate {some(others)}, which is not unseen in the run {run.name}. "
            "Name the sheets' run with --run."
        )
    return verdicts


def _grade_shares(metric: str, verdicts: list[str | None]) -> dict[str, Share | None]:
    decided = [verdict for verdict in verdicts if verdict in GRADES]
    return {f"{metric} {grade}": share(decided.count(grade), len(decided)) for grade in GRADES}
