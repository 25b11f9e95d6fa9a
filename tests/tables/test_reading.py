"""A file as people save it gives the clean file's numbers, or a message that names the cause."""

import errno
import gzip
import io
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from softmeans.extractors import TableExtractor
from softmeans.io import tables
from softmeans.io.tables import read_table
from softmeans.io.text import decode

GENERATOR = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "site": GENERATOR.choice(["Zürich", "São Paulo", "Oslo"], 30),
        "length": GENERATOR.normal(0, 20, 30).round(1),
        "mass": GENERATOR.integers(500, 6000, 30).astype(float),
        "price": GENERATOR.uniform(10, 9000, 30).round(2),
    }
)
CLEAN.loc[3, ["length", "mass"]] = np.nan
NUMBERS = CLEAN.iloc[:, 1:].to_numpy()


def spelled(separator=",", decimal=".", thousands="", missing="", header=True):
    def spell(value):
        marks = str.maketrans({",": thousands, ".": decimal})
        return missing if np.isnan(value) else f"{value:,g}".translate(marks)

    cells = CLEAN.iloc[:, :1].join(CLEAN.iloc[:, 1:].map(spell))
    return cells.to_csv(index=False, sep=separator, header=header)


TEXT = spelled()
HEADER, *LINES = TEXT.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def measured(table):
    return TableExtractor(scale="none").fit_transform(table)


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


WORKBOOK = saved(lambda file: CLEAN.to_excel(file, index=False))
PARQUET = saved(CLEAN.to_parquet)
GAPPY = CLEAN.set_axis(np.arange(30) ** 2)
FORMS = {
    "clean": TEXT,
    "tabs": spelled("\t"),
    "bars": spelled("|"),
    "spaces": spelled(" ", missing="NA"),
    "decimal commas": spelled(";", ","),
    "quoted decimal commas": spelled(",", ","),
    "tabs and decimal commas": spelled("\t", ","),
    "thousands commas": spelled(",", ".", ","),
    "thousands points": spelled(";", ",", "."),
    "thousands spaces": spelled(";", ",", "\u202f"),
    "thousands apostrophes": spelled(";", ".", "'"),
    "minus signs": TEXT.replace("-", "−"),
    "spaces after commas": TEXT.replace(",", ", "),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": spelled("\t").encode("utf-16"),
    "Windows-1252": TEXT.encode("cp1252"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "gzip": gzip.compress(TEXT.encode()),
    "title": lines("Field survey", "", HEADER, *LINES),
    "title with commas": lines("Survey, spring, 2024", HEADER, *LINES),
    "padded title": lines("Survey,,,", "Version,2,,", ",,,", HEADER, *LINES),
    "separator line": "sep=;\n" + spelled(";"),
    "units": lines(HEADER, ",mm,g,€", *LINES),
    "no units": lines(HEADER, ",-,-,-", *LINES),
    "rule": lines(HEADER, "----,---,---,---", *LINES),
    "empty rows": lines("", HEADER, "", *LINES[:9], ",,,", "  ", *LINES[9:], "", ",,,"),
    "separators at line ends": TEXT.replace("\n", ",\n"),
    "separators after rows only": lines(HEADER, *(line + "," for line in LINES)),
    "comments": lines("# by the lab", HEADER, *LINES[:9], "# second day", *LINES[9:]),
    "header twice": lines(HEADER, *LINES[:9], HEADER, *LINES[9:]),
    "total and source": lines(HEADER, *LINES, "Total,1,2,3", "", "Source: the lab"),
    "row names as in R": lines(HEADER, *(f'"{i}",{line}' for i, line in enumerate(LINES, 1))),
    "index from pandas": CLEAN.to_csv(),
    "index with gaps": GAPPY.to_csv(),
    "index saved twice": pd.read_csv(io.StringIO(GAPPY.to_csv())).to_csv(),
    "Parquet with an index": saved(GAPPY.to_parquet),
    "Excel": WORKBOOK,
    "Excel with margins": saved(lambda f: CLEAN.to_excel(f, index=False, startrow=3, startcol=2)),
    "Parquet": PARQUET,
} | {
    f"missing as {word}": spelled(missing=word)
    for word in ["NA", "n/a", "NaN", "NULL", "None", "-", "?", ".", "#N/A", " "]
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(read, form):
    table = read(FORMS[form])
    assert_allclose(measured(table), NUMBERS, rtol=1e-15)
    assert [name for name in table.cells if name in CLEAN] == list(CLEAN)
    assert table.cells["site"].tolist() == CLEAN["site"].tolist()


@pytest.mark.parametrize("marks", [(",", "."), (";", ","), ("\t", ",")])
@pytest.mark.parametrize("title", ["", "Field survey\n", "Field survey, 2024\n\n"])
def test_without_a_header_no_row_is_lost(read, marks, title):
    table = read(title + spelled(*marks, header=False))
    assert_allclose(measured(table), NUMBERS)
    assert "no header" in table.notes[0]


def test_among_bare_numbers_an_empty_row_keeps_its_place(read):
    table = read(lines("x,y", "1.5,2", ",", "", "4,3.5", ",", ","))
    assert_array_equal(measured(table), [[1.5, 2], [np.nan, np.nan], [4, 3.5]])
    assert "empty rows (1)" in table.notes[0]


def test_skipped_lines_are_named(read):
    notes = " ".join(read(lines("Field survey", HEADER, *LINES, "Total,1,2,3")).notes)
    assert "'Field survey' above" in notes
    assert "'Total 1 2 3' below" in notes


@pytest.mark.parametrize(
    "names", [[0, 10, 20], [2019, 2020, 2021, 2022], [0, 1], [0.5, 1, 2, 4, 8, 16]]
)
def test_times_and_years_can_name_the_columns(read, names):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(40, len(names))), columns=names)
    assert_allclose(measured(read(frame.to_csv(index=False))), frame)


@pytest.mark.parametrize("names", [[0, 10, 20, 30, 40], [2019, 2018, 2017, 2016]])
def test_equal_steps_name_columns_of_counts(read, names):
    frame = pd.DataFrame(np.random.default_rng(1).integers(0, 3000, (40, len(names))))
    assert_allclose(measured(read(frame.to_csv(index=False, header=names))), frame)


@pytest.mark.parametrize(
    "table", [CLEAN["mass"], {"mass": CLEAN["mass"]}, pa.table(CLEAN[["mass"]])]
)
def test_other_tables_in_memory_keep_their_names(table):
    assert_array_equal(read_table(table).values["mass"], CLEAN["mass"])


def test_the_user_can_settle_the_header(read):
    text = lines("3,1", "5,2", "4,7")
    assert len(read(text).cells) == 3
    assert list(read(text, header=True).cells) == ["3", "1"]
    assert len(read(lines("0,1", "0.5,2.5", "4.5,7.5"), header=False).cells) == 3


@pytest.mark.parametrize("first", ["Oslo,oops,900,1.5", "Oslo,NA,NA,NA", "Oslo,,,"])
def test_an_odd_first_row_stays_a_row(read, first):
    table = read(lines(HEADER, first, *LINES))
    assert list(table.cells) == list(CLEAN)
    assert len(table.cells) == len(CLEAN) + 1


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "2,25", "-3"], [1.5, 2.25, -3]),
        (["$1,200.50", "-$3", "(4.00)", "5-"], [1200.5, -3, -4, -5]),
        (["12%", "7.5 %", "0.3"], [0.12, 0.075, 0.3]),
        (["39.1 mm", "40 mm", "n/a"], [39.1, 40, np.nan]),
        (["1e3", "+2.5E-1", ".5"], [1000, 0.25, 0.5]),
        (["\uff13\uff0e\uff15", "2", "-\uff11"], [3.5, 2, -1]),
        (["12,34,567", "1,000"], [1234567, 1000]),
    ],
)
def test_spellings_of_numbers(read, cells, expected):
    table = read(lines("name;x", *(f"a;{cell}" for cell in cells)))
    assert_allclose(table.values["x"], expected)


def test_one_column_of_decimal_commas_is_not_two_columns(read):
    assert_allclose(measured(read(lines("x", "1,5", "2,25", "7,5"))), [[1.5], [2.25], [7.5]])
    assert_allclose(measured(read(lines("x,y", "1,5", "2,25", "7,5")))[1], [2, 25])


@pytest.mark.parametrize("mark", ".,")
def test_a_mark_that_could_be_either_is_asked_about(read, mark):
    text = lines("x;y", f"1{mark}250;3", "950;4", f"2{mark}500;8")
    with pytest.raises(ValueError, match=r"1.250.*'x' is ambiguous.*--decimal"):
        measured(read(text))
    assert read(text, decimal=mark).values["x"][0] == 1.25
    assert read(text, decimal=",."[mark == ","]).values["x"][0] == 1250


def test_true_numbers_in_a_sheet_ignore_the_spelling_of_text(read):
    frame = pd.DataFrame({"x": [1.234, "2,5", 3.456], "y": ["0,5", "1.000", "7"]})
    table = read(saved(lambda file: frame.to_excel(file, index=False)))
    assert_allclose(table.values, [[1.234, 0.5], [2.5, 1000], [3.456, 7]])


def test_sheets(read):
    def write(file):
        with pd.ExcelWriter(file) as book:
            pd.DataFrame({"About": ["A survey"]}).to_excel(book, sheet_name="Cover", index=False)
            CLEAN.head(9).to_excel(book, sheet_name="May", index=False)
            CLEAN.to_excel(book, sheet_name="June", index=False)

    table = read(saved(write))
    assert len(table.cells) == 9
    assert "'May'" in table.notes[0]
    assert len(read(saved(write), sheet="June").cells) == 30
    with pytest.raises(ValueError, match=r"no sheet 'July'.*Cover, May, June"):
        read(saved(write), sheet="July")


def test_all_kinds_of_typed_columns(read):
    frame = pd.DataFrame(
        {
            "decimal": [Decimal("1.500"), Decimal("2.250"), None],
            "nullable": pd.array([4, None, 9], "Int64"),
            "category": pd.Categorical(["a", "b", "a"]),
            "when": pd.to_datetime(["2024-01-01", None, "2024-03-01"]),
            "flag": [True, None, False],
            "lists": [[1], [2, 3], None],
            "bytes": [b"\xff", b"a", None],
            "nothing": [None] * 3,
        }
    )
    for table in read_table(frame), read(saved(frame.to_parquet)):
        assert_array_equal(measured(table), [[1.5, 4], [2.25, np.nan], [np.nan, 9]])


BROKEN = {
    "empty": (b"", "is empty"),
    "blank": (" \n\n", "is empty"),
    "only separators": (",,\n,,\n", "no rows"),
    "only a header": (HEADER, "no rows"),
    "cut within a row": (lines(HEADER, *LINES) + "Oslo,3", "Line 32 .* cut off"),
    "cut within the first cell": (lines(HEADER, *LINES) + "Osl", "Line 32 .* cut off"),
    "cut within the last cell": (lines("x,y", *["1.5,2007"] * 99) + "2.5,20", "cut off.*'20'"),
    "cut within quotes": (lines(HEADER, *LINES) + 'Oslo,1,2,"3', "quote on line 32"),
    "open quote": (lines(HEADER, *LINES[:4], 'Oslo,1,2,"3', *LINES[4:]), "quote on line 6"),
    "short row": (lines(HEADER, *LINES[:4], "Oslo,1", *LINES[4:]), "Line 6 .* 2 cells"),
    "long row": (lines(HEADER, *LINES[:4], "Oslo,1,2,3,5", *LINES[4:]), "Line 6 .* quotes"),
    "unquoted decimal commas": (lines("x,y", *["1,5,2,5"] * 9), "has 2 cells.* have 4"),
    "header too long": (lines("x,y,z", *["1.5,2.5"] * 9), "has 3 cells.* have 2"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    "packed array": (gzip.compress(saved(lambda file: np.save(file, [1]))), "plain file"),
    "JSON": ("[[1,2,3],\n[4,5,6],\n[7,8,9]]", "not a table"),
    "web page": ("<!DOCTYPE html>\n<p>1,2</p>", "not a table"),
    "cut workbook": (WORKBOOK[:-100], "cut off"),
    "other archive": (saved(lambda file: np.savez(file, x=[1])), "not an Excel workbook"),
    "cut Parquet": (PARQUET[:-100], "cut off"),
    "cut gzip": (gzip.compress(TEXT.encode())[:-20], "cut off"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_file_is_named_with_the_cause(read, case):
    content, cause = BROKEN[case]
    with pytest.raises(ValueError, match=cause) as error:
        read(content)
    assert "data.csv" in str(error.value)


def test_a_file_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    path = tmp_path / "huge.csv"
    with path.open("wb") as file:
        file.truncate(tables.MAX_BYTES + 1)
    monkeypatch.delattr(tables, "_read_bounded")
    with pytest.raises(ValueError, match=r"larger than 2 GiB.*Parquet"):
        read_table(path)


def test_the_limit_holds_for_what_a_file_unpacks_to(read, monkeypatch):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/workbook.xml", " " * 20_000)

    monkeypatch.setattr(tables, "MAX_BYTES", 10_000)
    for content in gzip.compress(b"1,2\n" * 5000), saved(write):
        with pytest.raises(ValueError, match="larger than"):
            read(content)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("ab1,;\n éÃ©¶§€名😀", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding), "file") == text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text('ab01,;."\t\n\r -#', max_size=40))
def test_any_text_is_read_or_refused_in_our_own_words(text):
    refusal = "junk"
    try:
        table = tables._read_content(text.encode(), "junk", None, None, ".")
        assert table.values.shape == table.cells.shape
    except ValueError as error:
        refusal = str(error)
    assert "junk" in refusal


MASSES = "".join(f"{mass:g}\n" for mass in CLEAN["mass"].dropna())


@pytest.mark.parametrize(
    "text",
    [
        f"Survey of birds\nmass\n{MASSES}",
        f"# Exported: 2017-06-24\n# Source: the station\nmass\n{MASSES}",
        f"sep=,\nmass\n{MASSES}",
        f"mass\ng\n{MASSES}",
        f"Survey 2017\nmass\n(kg per bird)\n----\n{MASSES}",
        f"```csv\nmass\n{MASSES}```\n",
        f"mass\n{MASSES}Source: the station\n",
        "mass\n" + MASSES.replace("\n", " g\n"),
        "mass\n" + MASSES.replace("\n", "\n  \n", 1),
    ],
)
def test_what_surrounds_a_lone_column_is_no_data(tmp_path, text):
    (tmp_path / "lone.csv").write_text(text, encoding="utf-8")
    values = read_table(tmp_path / "lone.csv").values
    assert values.to_dict("list") == {"mass": CLEAN["mass"].dropna().tolist()}


@pytest.mark.parametrize("cell", ["NA", "<5", '""'])
def test_a_lone_column_keeps_an_early_gap(tmp_path, cell):
    (tmp_path / "lone.csv").write_text(f"m\n7\n{cell}\n{MASSES}", encoding="utf-8")
    assert_array_equal(read_table(tmp_path / "lone.csv").values["m"][:2], [7, np.nan])


def test_a_title_over_pairs_of_whole_numbers_is_remarked_on(tmp_path):
    (tmp_path / "pairs.csv").write_text("Survey\n3,5\n4,12\n7,1\n", encoding="utf-8")
    assert "If it is two" in read_table(tmp_path / "pairs.csv").notes[0]


def test_numbers_and_a_short_word_below_a_title_are_columns(tmp_path):
    (tmp_path / "birds.csv").write_text(
        "Survey\n5.1,3.5,a\n4.9,3.1,b\n6.2,2.8,a\n", encoding="utf-8"
    )
    assert read_table(tmp_path / "birds.csv").values["column_2"].tolist() == [3.5, 3.1, 2.8]


def test_a_failing_system_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    CLEAN.to_parquet(tmp_path / "rows.parquet")
    monkeypatch.setattr("pyarrow.parquet.ParquetFile", fail)
    with pytest.raises(OSError, match="Too many open files"):
        read_table(tmp_path / "rows.parquet")


@pytest.mark.parametrize("is_padded", [False, True])
@pytest.mark.parametrize(("width", "n_titles"), [(400, 50), (3000, 40)])
def test_a_wide_table_keeps_its_header_below_many_titles(tmp_path, width, n_titles, is_padded):
    table = pd.DataFrame(np.random.default_rng(0).random((130, width)).round(2)).add_prefix("v")
    title = "Setting of the run" + "," * (width - 1) * is_padded + "\n"
    (tmp_path / "wide.csv").write_text(title * n_titles + table.to_csv(index=False))
    found = read_table(tmp_path / "wide.csv")
    assert found.names == list(table.columns)
    assert len(found.cells) == len(table)
