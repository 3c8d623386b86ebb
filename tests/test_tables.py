import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from kgzsl import KgzslError
from kgzsl._util.tables import number, read_lines, read_records, read_rows

CLEAN = [{"name": "Grévy zebra", "wnid": "n1"}, {"name": "horse", "wnid": ""}]


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "name,wnid\nGrévy zebra,n1\nhorse\n",
        "\ufeffname,wnid\r\nGrévy zebra,n1\r\nhorse,\r\n",
        "sep=;\nName ; WNID\nGre\u0301vy\u00a0zebra;n1\n;\nhorse;",
        "My animals, 2024\n\nname\twnid\nGrévy zebra\tn1\nname\twnid\nhorse\t\n",
        '```csv\n"name", "wnid"\n# a remark\n"Grévy  zebra" , "n1"\nhorse,,,\n```\n',
    ],
)
def test_saved_forms_give_the_clean_records(file, text):
    assert read_records(file(text), ["name", "wnid"]) == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("zebra,n1\n", "no header row"),
        ("name,wnid\nzebra, plains,n1\n", "more cells than the header"),
        ("name,wnid,Name\nzebra,n1,horse\n", "two columns called name"),
        ('name,wnid\n"zebra,n1\nhorse,n2\n', "Check its quotes"),
        ("name,wnid\nGrévy,n1\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_doubtful_tables_are_refused(file, content, cause):
    with pytest.raises(KgzslError, match=cause):
        read_records(file(content), ["name", "wnid"])


def test_a_workbook_is_read_past_its_notes_and_as_it_is_shown(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    sheet.append(["zebra", 0.5, 0.07, None, True])
    sheet["C1"].number_format = "0%"
    book.save(tmp_path / "book.XLSX")
    assert read_rows(tmp_path / "book.XLSX") == [["zebra", "0.5", "7%", "", "True"]]
    assert read_lines(tmp_path / "book.XLSX") == ["zebra"]


def test_a_row_that_starts_with_a_number_sign_is_data_if_it_fits_the_table(file, caplog):
    text = "# pens, 2024\nname,parent\n# 2 pencil,pencil\n# a remark,\n# red, green, blue\n"
    assert read_rows(file(text)) == [["name", "parent"], ["# 2 pencil", "pencil"]]
    assert "as comments: '# a remark', '# red'" in caplog.text


def test_a_broken_workbook_is_named(tmp_path):
    (tmp_path / "book.xlsx").write_text("name,wnid")
    with pytest.raises(KgzslError, match="Save it again as xlsx"):
        read_rows(tmp_path / "book.xlsx")


def test_lists_lose_comments_quotes_and_padding(file):
    text = '\ufeff# unseen\r\n zebra \r\n\r\n"sea horse",,\r\n;;\r\nn02126139'
    assert read_lines(file(text)) == ["zebra", "sea horse", "n02126139"]


cells = st.from_regex(r"[a-zé]([a-z,;|\"']| [a-z]){0,6}", fullmatch=True)


@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t"))
def test_what_csv_writes_comes_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.mktemp("table") / "table.csv"
    with path.open("w", newline="", encoding="utf-8") as output:
        csv.writer(output, delimiter=delimiter).writerows([("first", "second"), *rows])
    assert [tuple(r.values()) for r in read_records(path, ["first", "second"])] == rows


@given(st.floats(-100, 100))
def test_numbers_may_have_a_decimal_comma(value):
    assert number(str(value)) == number(str(value).replace(".", ",")) == value
