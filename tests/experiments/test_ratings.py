import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import kgzsl
from kgzsl import KgzslError
from kgzsl._util.tables import read_records
from kgzsl.experiments import rating_sheet, tally
from kgzsl.experiments.ratings import GRADES, majority

HEADER = "class,readability,rationality\n"


@pytest.fixture
def sheets(tmp_path):
    def write(*texts):
        files = [tmp_path / f"rater-{number}.csv" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text, encoding="utf-8")
        return files

    return write


def figures(table):
    return [list(row.values())[1:] for row in table.rows]


def test_a_sheet_holds_the_explanations_and_can_be_tallied(zoo, cli, tmp_path):
    file = tmp_path / "sheet.csv"
    cli(zoo, "analyze", "sheet", "--output", file)
    texts = {row["label"]: row["explanation"] for row in read_records(file, ["class"])}
    assert texts == {each.ref.label: each.text for each in kgzsl.explain(zoo)}
    file.write_text(file.read_text().replace(",,\n", ",G,B\n"))
    lines = cli(zoo, "analyze", "tally", file, "--format", "csv").stdout.splitlines()
    assert lines[1:] == ["readability,1.0,0.0,0.0,3,0,0", "rationality,0.0,0.0,1.0,3,0,0"]
    with pytest.raises(KgzslError, match="Name a new file"):
        rating_sheet(zoo, output=file)


def test_majority_ties_and_skips_in_sheets_as_people_save_them(sheets, tmp_path):
    files = sheets(
        HEADER + "a,G,G\nb,M,B\nc,,\n",
        "\ufeffAnn's ratings\r\nRationality;Class;Readability;notes\r\n"
        "good;b; Medium ;\r\nn/a;c;-;hard\r\nb;a;g.;\r\n;;;\r\n",
    )
    book = Workbook()
    for row in [HEADER.split(","), ["a", "B", "Good"], ["thanks!"]]:
        book.active.append(row)
    book.save(tmp_path / "third.xlsx")
    table = tally([*files, tmp_path / "third.xlsx"])
    assert figures(table) == [[0.5, 0.5, 0, 2, 0, 1], [1, 0, 0, 1, 1, 1]]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([HEADER + "a,G/M,G\n"], "Write G, M or B"),
        ([HEADER + "a,G,G\na,B,G\n"], "twice"),
        ([HEADER + ",G,G\n"], "without a class"),
        (["class,score\na,G\n"], "no header"),
        ([f"explanation,{HEADER}{text},a,G,G\n" for text in ("Big.", "Tall.")], "different words"),
    ],
)
def test_an_unclear_sheet_is_refused(sheets, texts, message):
    with pytest.raises(KgzslError, match=message):
        tally(sheets(*texts))


def test_nobody_votes_twice(sheets):
    with pytest.raises(KgzslError, match="vote twice"):
        tally(sheets(HEADER + "a,G,G\n") * 2)


@given(st.lists(st.sampled_from([*GRADES, None])))
def test_the_verdict_has_more_votes_than_any_other_grade(votes):
    winners = [a for a in GRADES if all(votes.count(a) > votes.count(b) for b in {*GRADES} - {a})]
    assert majority(votes) == (winners[0] if winners else "tie" if any(votes) else "skipped")
