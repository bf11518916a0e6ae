import gzip

import pytest

from dsl.decimals import read_number, read_numbers
from dsl.tables import read_rows, read_table
from fcg import InputError

CLEAN = "word,cat\ncafé,noun\nrun,verb\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def cells(rows):
    return [row.cells for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace(",", separator) for separator in ["\t", ";", "|", " , "]),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("word,cat", "Word ,CAT"),
        "\n" + CLEAN.replace("\n", ",,\n,,,\n"),
        "My words\nof May\n\n" + CLEAN,
        "My words, sorted;\n" + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        '"word"\t"cat"\n"café"\t"noun"\n"run"\t"verb"',
    ],
)
def test_a_table_as_people_save_it(saved, text):
    table = read_table(saved(text))
    assert (table.place("word"), table.place("cat")) == (0, 1)
    assert cells(table.rows) == [["café", "noun"], ["run", "verb"]]


def test_a_gzipped_table(saved):
    packed = gzip.compress(CLEAN.encode())
    assert read_rows(saved(packed, "t.csv.GZ")) == read_rows(saved(CLEAN))
    with pytest.raises(InputError, match=r"t\.gz: Compressed file ended"):
        read_rows(saved(packed[:-10], "t.gz"))
    with pytest.raises(InputError, match="at most 1 MB"):
        read_table(saved(gzip.compress(b"a\n" * 2**20), "t.gz"), max_bytes=2**20)


def test_a_row_has_the_line_where_it_starts(saved):
    rows = read_rows(saved('a,b\n\n"two\nlines",c\u2028d\ne,f\n'))
    assert rows == [(1, ["a", "b"]), (3, ["two\nlines", "c\u2028d"]), (5, ["e", "f"])]


def test_the_commas_and_quotes_of_a_corpus_stay_in_its_cells(saved):
    pairs = [['"Go, she said', "say(she, go)"], ['"Stop," he said', 'say(he, "stop")']]
    assert cells(read_rows(saved("\n".join(map("\t".join, pairs))))) == pairs


def test_a_table_of_one_column_has_no_title(saved):
    text = "word\nyes\nwell, then\nno\n"
    assert cells(read_table(saved(text, "t.tsv")).rows) == [["yes"], ["well, then"], ["no"]]
    with pytest.raises(InputError, match=":3: 2 cells, but the header on line 1 has 1"):
        read_table(saved(text))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "walk\n", ":4: 1 cell, but the header on line 1 has 2"),
        (CLEAN + "walk,verb,noun\n", ":4: 3 cells"),
        (CLEAN + 'walk,"verb\nsit,verb\n', ":4: this row is not CSV"),
        (CLEAN.replace("cat", "Word"), ':1: two columns are called "word"'),
        (CLEAN.replace("cat", "kind"), ':1: there is no column "cat", only word, kind'),
        (CLEAN.encode("latin-1"), ":2: this is not utf-8 text"),
        ("\n,\n", "expected a header"),
    ],
)
def test_a_fault_is_located(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content)).place("cat")


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("1,286", 1286, 1.286),
        ("1.286", 1.286, 1286),
        ("0,286", None, 0.286),
        ("1,286.5", 1286.5, None),
        ("−1.286.000,5", None, -1286000.5),
        ("1\u202f286", 1286, 1286),
        ("1'286.5", 1286.5, None),
        ("12,34,567", 1234567, None),
        ("+.5e-1", 0.05, None),
        ("5.", 5, None),
        *((text, None, None) for text in ["", ".", "-", "e5", "nan", "inf", "1e999", "1_0", "1 2"]),
    ],
)
def test_a_number_under_each_decimal_mark(text, with_point, with_comma):
    assert (read_number(text, "."), read_number(text, ",")) == (with_point, with_comma)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n1,286;1\n2,5;1", [1.286, 2.5]),
        ("a;b\n1,286;1\n2.5;1", [1286, 2.5]),
        ("a;b\n1,286;0.5\n877;1", [1286, 877]),
        ("a;b\n1.286;0,5\n877;1", [1286, 877]),
        ("a;b\n1.286;0,5\n0.5;1", [1.286, 0.5]),
        ("a,b\n1.286,1\nNaN,1", [1.286, None]),
    ],
)
def test_other_cells_show_what_marks_decimals(saved, text, expected):
    assert read_numbers(read_table(saved(text)), [0, 1])[0] == expected


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\tc\n877\t1\t1\n1,286\t1\t1",
        "a;b;c\n877;1;1\n1.286;1;1",
        'a,b,c\n877,1,1\n"1,286",1,1',
        "a;b;c\n877;0,5;0.5\n1,286;1;1",
    ],
)
def test_a_doubt_is_named(saved, text):
    with pytest.raises(InputError, match=r':3: "1.286" under "a" is 1\.?286 if decimals have a'):
        read_numbers(read_table(saved(text)), [0, 1, 2])
