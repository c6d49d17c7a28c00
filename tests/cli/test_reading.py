"""Tables as people and programs save them give the numbers that were put in."""

import csv
import io
import itertools
import re

import numpy as np
import pandas as pd
import pytest

from cfuzzy.cli._cells import kind_of, kinds_of

X = np.random.default_rng(0).normal([5, 3, 1], 0.4, (24, 3)).round(2)
NAMES = ["length", "width", "depth"]
FRAME = pd.DataFrame(X, columns=NAMES).assign(kind=["wild type", "mutant"] * 12)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)


def savetxt(values, **options):
    stream = io.StringIO()
    np.savetxt(stream, values, **options)
    return stream.getvalue()


def r_table(sep, corner, dec=".", quote='"', labels=None):
    """As R's write.table writes, and with a corner, write.csv and write.csv2."""
    lines = [sep.join(quote + name + quote for name in [""] * corner + [*NAMES, "kind"])]
    for label, row, kind in zip(labels or range(1, 25), X, FRAME.kind, strict=True):
        numbers = [f"{x:g}".replace(".", dec) for x in row]
        lines.append(sep.join([f"{quote}{label}{quote}", *numbers, quote + kind + quote]))
    return "\n".join(lines) + "\n"


NAMED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", "|"),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "decimal commas and tabs": FRAME.to_csv(index=False, sep="\t", decimal=","),
    "decimal commas in quotes": FRAME.to_csv(index=False, decimal=","),
    "Excel, UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel, Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Excel, Macintosh": CLEAN.replace("\n", "\r"),
    "Excel, title": "Survey 2024,,,\n,,,\n" + CLEAN + ",,,\n,,,\n",
    "Excel, sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Leaves, second survey\n" + CLEAN,
    "details": "Exported,2024-05-01\nRows,24\n\n" + CLEAN,
    "group names": "size,,,\n" + CLEAN,
    "units": f"{HEADER}\ncm,cm,mm,\n{BODY}",
    "units in brackets": f"{HEADER}\n[cm],(fathoms),-,\n{BODY}",
    "padded with tabs": CLEAN.replace(",", ",\t\t"),
    "aligned with tabs": FRAME[NAMES].to_csv(index=False, sep="\t").replace("\t2", "\t\t2"),
    "a long title": "A survey of all the leaves that fell\n" + FRAME.to_csv(index=False, sep=" "),
    "a title that starts as zlib does": "x^2\n" + CLEAN,
    "a rule under the names": f"{HEADER}\n---,---,---,---\n{BODY}",
    "a title in words": "Leaves by size\n" + FRAME[NAMES].to_csv(index=False, sep=" "),
    "a title above tabs": "Leaves of second survey\n" + CLEAN.replace(",", "\t"),
    "numbers in text": CLEAN.replace(",", "\t").replace("mutant", "1 to 5"),
    "addresses": CLEAN.replace("mutant", "12 Main St 4500").replace("wild type", "1 A Rd 7"),
    "lists in text": CLEAN.replace("mutant", "a;1;2").replace("wild type", "b;3;4"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "a long preamble": "# setting 1, 2\n" * 100 + CLEAN,
    "classes": FRAME.assign(Class=[1, 2] * 12, zipCode=range(500, 524)).to_csv(index=False),
    "empty rows": "\n" + CLEAN.replace("mutant\n", "mutant\n\n  \n,,,\n"),
    "last delimiter": CLEAN.replace("\n", ",\n"),
    "last delimiter in rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "no last line end": CLEAN.rstrip(),
    "footnote": CLEAN + "\nSource: own survey\n",
    "code fence": f"```\n{CLEAN}```\n",
    "line break in a cell": CLEAN.replace("wild type", '"wild\ntype"'),
    "inch marks": CLEAN.replace("wild type", '5" pot'),
    "pandas": FRAME.to_csv(),
    "pandas, shuffled index": FRAME.set_axis(np.arange(24) * 7 % 24).to_csv(),
    "pandas, float index": FRAME.set_axis(np.arange(24) / 8).to_csv(),
    "pandas, twice": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "pandas, reset_index": FRAME.reset_index().to_csv(index=False),
    "identifiers": FRAME.assign(plant_id=np.arange(24) // 2 + 900).to_csv(index=False),
    "write.csv": r_table(",", True),
    "write.csv, twice": FRAME.set_axis(np.arange(1, 25)).reset_index(names="X").to_csv(),
    "write.csv2": r_table(";", True, dec=","),
    "write.table": r_table(" ", False),
    "write.table, commas": r_table(" ", False, dec=","),
    "write.table, tabs": r_table("\t", False, quote=""),
    "write.table, names": r_table(" ", False, labels=[f"car {i}" for i in range(24)]),
    "write.table, escapes": r_table(" ", False).replace("wild type", r"a \"wild\" one"),
    "spaces, an empty column": FRAME.assign(kind=None).iloc[:, [3, 0, 1, 2]].to_csv(sep=" "),
    "write.table, an empty column": re.sub('"(wild type|mutant)"', "", r_table(" ", False)),
    "spaces at line ends": savetxt(X, header=" ".join(NAMES), comments="", newline=" \n"),
    "printed frame": FRAME[NAMES].to_string(),
    "savetxt, header": savetxt(X, header=" ".join(NAMES)),
    "savetxt, comments": savetxt(
        X, delimiter=",", header="run 3\n" + ",".join(NAMES), footer="end of run 3"
    ),
}
UNNAMED = {
    "commas": BODY,
    "title": "Leaves\n" + BODY,
    "decimal commas": FRAME[NAMES].to_csv(index=False, header=False, sep=";", decimal=","),
    "decimal commas and tabs": FRAME[NAMES].to_csv(
        index=False, header=False, sep="\t", decimal=","
    ),
    "pandas": FRAME.to_csv(header=False),
    "savetxt": savetxt(X),
    "decimal commas and spaces": savetxt(X, fmt="%.2f").replace(".", ","),
    "padded with tabs": BODY.replace(",", ",\t\t\t"),
    "a comment": "# 24 leaves, 3 sizes\n" + BODY,
    "Weka": "% 1. Leaves, 24\n@relation leaves\n@attribute kind {a,b,c,d}\n@data\n" + BODY,
    "wordy text": BODY.replace("mutant", "a b c d e").replace("wild type", "f g h i j"),
    "savetxt, aligned": savetxt(X, fmt="%9.2f"),
    "write.table": r_table(" ", False).split("\n", 1)[1],
    "write.table of a subset": r_table(",", False, labels=range(90, 18, -3)).split("\n", 1)[1],
}


@pytest.mark.parametrize("form", NAMED)
def test_tables_with_a_header(read, form):
    values, names = read(NAMED[form])
    np.testing.assert_array_equal(values, X)
    assert names == NAMES


@pytest.mark.parametrize("form", UNNAMED)
def test_tables_without_a_header(read, form):
    np.testing.assert_array_equal(read(UNNAMED[form])[0], X)


@pytest.mark.parametrize(
    ("sep", "decimal"), [(",", "."), *itertools.product(";\t ", ".,")], ids=repr
)
def test_random_tables(read, sep, decimal):
    rng = np.random.default_rng(ord(sep) + ord(decimal))
    for width, header, index, has_text in itertools.product([2, 5], *[[False, True]] * 3):
        values = rng.normal(0, 30, (rng.integers(6, 90), width)).round(rng.choice([1, 2, 6]))
        frame = pd.DataFrame(values).add_prefix("x ")
        if has_text:
            words = rng.choice(["a b c", "d, e", "f; g", "it's", "h"], len(frame))
            frame.insert(rng.integers(width + 1), "note", words)
        text = frame.to_csv(sep=sep, decimal=decimal, header=header, index=index)
        np.testing.assert_array_equal(read(text)[0], values, err_msg=text[:300])


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(X),
        pd.DataFrame(X, columns=[2019, 2020, 2021]).rename_axis("country").rename("c{}".format),
        pd.DataFrame(X, columns=[0, 10, 45]).rename_axis("gene").rename("g{}".format),
        pd.DataFrame(X, columns=["age", 2020, 2021]),
    ],
)
@pytest.mark.parametrize("sep", ",\t")
def test_numbers_as_column_names(read, frame, sep):
    for index in {True, frame.index.name is not None}:
        values, names = read(frame.to_csv(index=index, sep=sep))
        np.testing.assert_array_equal(values, X)
        assert names == list(map(str, frame.columns))


def test_a_first_row_that_could_be_either_needs_an_option(read):
    text = savetxt(X, fmt="%.2f", delimiter=",", header="400,450,500", comments="")
    with pytest.raises(ValueError, match="line 1.*--header or --no-header"):
        read(text)
    np.testing.assert_array_equal(read(text, "--header")[0], X)
    np.testing.assert_array_equal(read(text, "--no-header")[0], [[400, 450, 500], *X])


@pytest.mark.parametrize("header", ["", "length\n", "leaf length\n", "Leaves\nlength\n"])
def test_one_column(read, header):
    values, names = read(header + savetxt(X[:, 0], fmt="%.2f"))
    np.testing.assert_array_equal(values, X[:, :1])
    assert names == [header.splitlines()[-1] if header else "column 1"]


def test_one_column_of_decimal_commas_is_not_taken_for_two(read):
    text = "length\n1,5\n2,25\n3,5\n4,75\n"
    with pytest.raises(ValueError, match="decimal commas"):
        read(text)
    assert read(text, "--delimiter", ";")[0].ravel().tolist() == [1.5, 2.25, 3.5, 4.75]


@pytest.mark.parametrize(
    "text",
    [
        'a,b\n"1,234.5",-2\n"12,000",3.5\n',
        "a;b\n1.234,5;-2\n12.000;3,5\n",
        "a;b\n1\u00a0234,5;\u22122\n12\u00a0000;3,5\n",
        "a;b\n1'234.5;-2\n12'000;3.5\n",
        "a,b\n1.2345E+03,-2.\n+12000,.35e1\n",
    ],
)
def test_spellings_of_numbers(read, text):
    assert read(text)[0].tolist() == [[1234.5, -2], [12000, 3.5]]


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,250", 1250, 1.25), ("1.250", 1.25, 1250)])
def test_thousands_or_decimals(read, cell, point, comma):
    text = f"a;b\n7;8\n9;{cell}\n"
    with pytest.raises(ValueError, match="line 3, column 'b'.*--decimal"):
        read(text)
    assert read(text, "--decimal", "point")[0][1, 1] == point
    assert read(text, "--decimal", "comma")[0][1, 1] == comma


@pytest.mark.parametrize(
    "cell", ["oops", "#DIV/0!", "<0.1", "12%", "3 kg", "inf", '"1,5"', "1e999"]
)
@pytest.mark.parametrize("row", [0, 1, 23])
@pytest.mark.parametrize("column", [0, 2])
def test_a_stray_cell_is_an_error_with_its_place(read, cell, row, column):
    rows = [line.split(",") for line in BODY.splitlines()]
    rows[row][column] = cell
    text = f"Title\n\n{HEADER}\n" + "\n\n".join(map(",".join, rows))
    with pytest.raises(ValueError, match=f"line {4 + 2 * row}, column '{NAMES[column]}'"):
        read(text, "--allow-missing")


def test_a_first_row_without_numbers_is_not_taken_for_units(read):
    values, _ = read(f"{HEADER}\n-,-,-,hybrid\n{BODY}", "--allow-missing")
    np.testing.assert_array_equal(values, [[np.nan] * 3, *X])
    with pytest.raises(ValueError, match="line 2, column 'length': 'lost'"):
        read(f"{HEADER}\nlost,lost,lost,mutant\n{BODY}")


@pytest.mark.parametrize("text", ["Id,Iq\n1.5,2\n7,3\n4,9\n", "X,Y\n1,2\n7,3\n4,9\n"])
def test_measurements_named_like_row_names_are_used(read, text):
    assert read(text)[0].shape == (3, 2)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("gaps", [np.s_[0, 0], np.s_[23, 2], np.s_[1:, 1], np.s_[::2, :2]], ids=str)
def test_empty_cells_between_single_spaces(read, gaps, index):
    values = X.copy()
    values[gaps] = np.nan
    text = pd.DataFrame(values, columns=NAMES).to_csv(sep=" ", index=index)
    found, names = read(text, "--allow-missing")
    np.testing.assert_array_equal(found, values)
    assert names == NAMES


def test_a_header_above_row_numbers_and_text(read):
    assert read(FRAME[["kind"]].to_csv(), "--categorical", "auto")[1] == ["kind"]


def test_a_title_above_two_columns_is_not_a_header_of_r(read):
    assert read("Counts\n7;21\n33;69\n5;22\n")[0].tolist() == [[7, 21], [33, 69], [5, 22]]


def test_a_long_table_with_an_empty_line_after_each_row(read):
    values, names = read((CLEAN + BODY * 29).replace("\n", "\r\r\n"))
    np.testing.assert_array_equal(values, np.tile(X, (30, 1)))
    assert names == NAMES


@pytest.mark.parametrize("form", [form for form in NAMED if isinstance(NAMED[form], str)])
def test_windows_line_ends(read, form):
    values, names = read(NAMED[form].replace("\n", "\r\n"))
    np.testing.assert_array_equal(values, X)
    assert names == NAMES


def test_a_stray_word_far_down_or_after_a_long_cell(read):
    text = CLEAN.replace("wild type", '"wild\ntype"', 1) + BODY * 100 + "1,oops,2,x\n"
    with pytest.raises(ValueError, match="line 2427, column 'width': 'oops'"):
        read(text)


def test_a_stray_word_in_a_first_row_is_not_a_header(read):
    with pytest.raises(ValueError, match="line 1.*oops"):
        read("5.5,oops,1.25,x\n" + BODY)


def test_limits_of_detection_are_no_header_but_times_are(read):
    with pytest.raises(ValueError, match="line 1, column 1: '<0.1'"):
        read("<0.1,<0.1,1.25,x\n" + BODY)
    assert read("0 h,2 h,6 h,kind\n" + BODY)[1] == ["0 h", "2 h", "6 h"]


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "n/a", "#N/A", "?", "null"])
def test_gaps(read, mark):
    text = f"{HEADER}\n{mark},{mark},1.5,x\n{BODY}"
    with pytest.raises(ValueError, match="line 2, column 'length'.*--allow-missing"):
        read(text)
    np.testing.assert_array_equal(read(text, "--allow-missing")[0], [[np.nan, np.nan, 1.5], *X])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        (b"PK\x03\x04\x14\x00", "workbook"),
        (b"\x1f\x8b\x08", "compressed"),
        (CLEAN.replace("mutant", "mutée").encode("cp1252"), "line 3.*--encoding cp1252"),
        (CLEAN + "1,2,3,x,5\n", "line 26: more cells"),
        (CLEAN + '1,2,3,"x\n' + BODY, "line 26: a quote"),
        (CLEAN.replace(".", ","), "line 1: the header has 4 names, but rows have 7"),
        ("1,5\n2,25\n3,05\n", "one number or two"),
        (",4.5,1.5\n3,2.5,7.5\n8,1.5,2.5\n9,0.5,3.5\n", "line 1.*--header or --no-header"),
        (savetxt(X) + "1 2\n", "line 25: fewer cells"),
        ("1 2 3 4\n" + savetxt(X), "line 1: more cells"),
        ("  a   b\n1.0 2.0\n    3.0\n4.0 5.0\n6.0 7.0\n", "line 3: fewer cells"),
        (CLEAN * 20 + "1,2,3,x,5,6,7,8\n", "line 501: more cells"),
    ],
    ids=range(14),
)
def test_refusals_name_their_cause(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, "--allow-missing")


@pytest.mark.parametrize(
    "surplus", [",,5", ", ,,5,", ',"",,"a,\nb"', "," * 5000 + "5"], ids=range(4)
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_surplus_cells_far_down_are_noticed_after_empty_ones(read, surplus, end):
    text = CLEAN + BODY * 19 + f"1,2,3,x{surplus}\n" + BODY
    with pytest.raises(ValueError, match="line 482: more cells"):
        read(text.replace("\n", end))
    assert len(read(text.replace("\n", end), "--drop", "482")[0]) == 21 * 24
    assert len(read(CLEAN + BODY * 19 + '1,2,3,x,,"", ,' + end)[0]) == 20 * 24 + 1


def test_options_for_what_cannot_be_found_out(read):
    content = ("1,2,3,4\n" + CLEAN.replace("width", "größe")).encode("cp1252")
    values, names = read(content, "--encoding", "cp1252", "--skip", "1")
    np.testing.assert_array_equal(values, X)
    assert names == ["length", "größe", "depth"]


@pytest.mark.parametrize(("sep", "decimal"), [",.", ";,", " .", "\t,"])
def test_a_wide_table(read, sep, decimal):
    values = np.random.default_rng(0).normal(size=(6, 3000)).round(3)
    text = pd.DataFrame(values).add_prefix("gene ").to_csv(sep=sep, decimal=decimal)
    np.testing.assert_array_equal(read(text)[0], values)


def test_damaged_tables_are_read_or_refused_by_name(read):
    rng = np.random.default_rng(0)
    scraps = ["", '"', "# ", ",", ";", "\t", " ", "\n", "\r", "NA", "inf", "1,250", "Total", "\0"]
    for _ in range(150):
        text = str(rng.choice([CLEAN, BODY, NAMED["write.table"]]))[: rng.integers(200)]
        for place in rng.integers(len(text) + 1, size=rng.integers(6)):
            text = text[:place] + scraps[rng.integers(len(scraps))] + text[place + 2 :]
        try:
            assert np.isfinite(read(text)[0]).all()
        except ValueError as error:
            assert "table.csv" in str(error), text


@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}])
def test_a_table_wider_than_long_keeps_each_cell_in_its_place(read, dialect):
    values = np.random.default_rng(0).normal(size=(6, 400)).round(3)
    values[[1, 4, 4], [300, 7, 399]] = np.nan
    table = pd.DataFrame(values).add_prefix("g")
    table.insert(5, "tissue", ["leaf", "root"] * 3)
    text = table.to_csv(index=False, na_rep="NA", **dialect) + "\n"
    cells, names = read(text, "--allow-missing", "--categorical", "tissue")
    assert names == list(table)
    assert list(cells[:, 5]) == list(table.tissue)
    np.testing.assert_array_equal(np.delete(cells, 5, axis=1).astype(float), values)


def test_cells_have_the_same_kinds_alone_and_together():
    cells = ["1", "-1.5", "1,5e-3", "1,234.5", "1,", "1.", "", "NA", "-", "5%", "1e", "1\n"]
    assert kinds_of(cells) == list(map(kind_of, cells))
