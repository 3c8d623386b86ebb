import json

import pytest
from PIL import Image
from pytest import approx

import kgzsl
from kgzsl import KgzslError, experiments


def by_label(table, *columns):
    return {row["label"]: [row[column] for column in columns] for row in table.rows}


def test_errors_go_to_the_side_of_the_winning_class(zoo, photos):
    seen, unseen = (list(row.values()) for row in experiments.error_sources(zoo, photos).rows)
    assert seen == ["seen", 2, 1, 1.0, 0.0]  # a zebra is taken for the lion
    assert unseen == ["unseen", 4, 3, approx(2 / 3), approx(1 / 3)]  # the kiwi for a feline


def test_weights_and_counts(zoo):
    rows = experiments.imsc_weights(zoo, "feline").rows
    assert [(row["seen label"], row["weight"]) for row in rows] == [("lion", 0.6), ("tiger", 0.5)]
    assert len(by_label(experiments.imsc_weights(zoo, sample=2))) == 2
    assert [row["classes"] for row in experiments.imsc_counts(zoo).rows] == [0, 2, 1]
    with pytest.raises(KgzslError, match="not unseen"):
        experiments.imsc_weights(zoo, "zebra")


def test_removal_is_exact_for_mixtures(zoo, photos):
    table = experiments.imsc_removal(zoo, photos)
    hits = by_label(table, "hit@1 intact", "hit@1 without top", "hit@1 without all")
    assert hits == {"feline": [1, 0.5, 0], "horse": [1, 0, 0], "kiwi": [0, 0, 0]}
    assert table.summary["hit@1 intact"] == approx(kgzsl.evaluate(zoo, photos).accuracy)
    assert table.note.startswith("Exact")


def test_faithfulness(zoo, photos):
    table = experiments.faithfulness(zoo, photos)
    drops = by_label(table, "top drop", "random drop")
    assert drops["feline"] == approx([0.6 * 1.5, (0.6 * 1.5 + 0.5 * 0.5) / 4])
    assert drops["horse"] == approx([1.8, 1.8 / 4])
    assert table.summary["ratio"] == approx((0.9 + 1.8 + 0.05) / ((1.15 + 1.8 + 0.05) / 4))


def test_other_runs_are_regressed_on_the_centred_seen_classifiers(zoo, photos):
    table = experiments.faithfulness(zoo, photos, run="dense")
    # The horse's centred weight on the zebra, its ridge shrinkage, and the centred response.
    expected = (0.9 - 0.9 / 4) / (1 + 0.01 * 3 / 4) * (2 - 2.2 / 4)
    assert by_label(table, "top drop")["horse"] == approx([expected], rel=1e-4)
    assert table.note.startswith("Approximate")


def test_transfer_and_its_kinds(zoo, photos):
    assert by_label(experiments.transfer_outcomes(zoo, photos), "kind", "transfer") == {
        "feline": ["ancestor", "successful"],
        "horse": ["sibling", "successful"],
        "kiwi": ["other", "failed"],
    }
    assert [list(row.values()) for row in experiments.transfer_kinds(zoo, photos).rows] == [
        ["ancestor", 1, 0, 0.5, 1, 1],
        ["sibling", 1, 0, 0.5, 1, 1],
        ["ancestor-sibling", 0, 0, 0, None, None],
        ["other", 0, 1, 0, None, None],
    ]


def test_coverage_and_transfer_with_ratings(zoo, photos, tmp_path):
    sheet = tmp_path / "sheet.csv"
    horse, kiwi = zoo.find("horse").id, zoo.find("kiwi").id
    sheet.write_text(f"class,readability,rationality\n{horse},M,G\n{kiwi},G,B\n")
    rows = experiments.attribute_coverage(zoo, photos, ratings=[sheet]).rows
    assert [(row["classes"], row["accuracy"], row["rationality good"]) for row in rows] == [
        (0, None, None),
        (1, 1, 1),
        (2, 0.5, 0),
    ]
    summary = experiments.transfer_outcomes(zoo, photos, ratings=sheet).summary
    assert summary["successful, good"] == summary["failed, not good"] == 0.5
    sheet.write_text("class,readability,rationality\nn02374451,M,G\n")
    with pytest.raises(KgzslError, match="not unseen in the run"):
        experiments.attribute_coverage(zoo, ratings=[sheet])


def test_class_map_puts_like_classes_together(zoo):
    table = experiments.class_map(zoo)
    for space in ("attributes", "joint"):
        at = {r["label"]: complex(r["x"], r["y"]) for r in table.rows if r["space"] == space}
        assert sorted(at, key=lambda name: abs(at[name] - at["horse"]))[:2] == ["horse", "zebra"]
    assert table.rows == experiments.class_map(zoo).rows


@pytest.mark.parametrize(
    "command",
    "weights counts class-map errors+ removal+ faithfulness+ transfer+ kinds+ coverage+".split(),  # noqa: SIM905
)
def test_each_command_prints_and_draws(zoo, photos, cli, tmp_path, command):
    name = command.rstrip("+")
    arguments = ["analyze", name, *([photos] if name != command else [])]
    rows = json.loads(cli(zoo, *arguments, "--format", "json", "--plot", tmp_path).stdout)["rows"]
    assert len(cli(zoo, *arguments, "--format", "csv").stdout.splitlines()) == len(rows) + 1 > 2
    with Image.open(tmp_path / f"{name}.png") as image:
        assert len(image.getcolors(2**24)) > 50


def test_a_plot_of_an_unknown_type_is_refused(zoo, tmp_path):
    with pytest.raises(KgzslError, match=r"\.svg"):
        experiments.imsc_counts(zoo).plot(tmp_path / "plot.docx")
