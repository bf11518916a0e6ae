import pytest

from fcg import InputError
from games.grounded.tables import read_table

ROWS = [f"{i}.5,{i * 100},{'Red Apple' if i % 2 else 'pear'}" for i in range(12)]
CLEAN = "\n".join(["width,mass,kind", *ROWS]) + "\n"
THOUSANDS = "mass\tkind\n" + "".join(f"{i * 100:,}\t{'ab'[i % 2]}\n" for i in range(12))


def read(tmp_path, text, **options):
    path = tmp_path / "fruit.csv"
    path.write_bytes(text.encode())
    return read_table(path, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("pear", "PEAR", 2),
        "\n" + CLEAN.replace("\n", ",\n,,,\n"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    table = read(tmp_path, text)
    assert table.channels == ("width", "mass")
    assert table.values[3].tolist() == [3.5, 300]
    assert table.labels == {"kind": ["pear", "red-apple"] * 6}
    assert table.left_out == []


@pytest.mark.parametrize("title", ["Fruit of 2024\n", "Fruit of 2024,,\n\n"])
def test_a_title_is_left_out_and_said_to_be(tmp_path, title):
    table = read(tmp_path, title + CLEAN)
    assert table.values.tolist() == read(tmp_path, CLEAN).values.tolist()
    assert table.left_out == ["line 1: it is a title"]


@pytest.mark.parametrize(("decimal", "last"), [(".", 1100), (",", 1.1)])
def test_the_user_can_say_what_marks_decimals(tmp_path, decimal, last):
    assert read(tmp_path, THOUSANDS, decimal=decimal).values[-1].tolist() == [last]


def test_numbers_can_be_labels_and_identifiers_are_no_channels(tmp_path):
    text = "id,name,size,Class\n" + "".join(f"{i},no{i},{i / 2},{i % 2}\n" for i in range(12))
    with pytest.raises(InputError, match="--set labels="):
        read(tmp_path, text)
    table = read(tmp_path, text, labels=["class"])
    assert table.channels == ("size",)
    assert table.labels["Class"][:2] == ["class-0", "class-1"]


def test_a_row_with_a_gap_is_left_out_and_said_to_be(tmp_path):
    table = read(tmp_path, CLEAN.replace("2.5", "NA"))
    assert len(table.values) == len(table.labels["kind"]) == 11
    assert table.left_out == ["1 of the rows, from line 4: a number is missing"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n".join(ROWS), ":1: the first row must be the header"),
        (CLEAN.replace("300", "300 g"), ':5: "mass" must be a plain number, not "300 g"'),
        (CLEAN.replace("300", "inf"), ':5: "mass" must be a plain number'),
        (CLEAN.replace("300", "1e60"), ':5: "mass" must be a plain number'),
        (CLEAN.replace("300", "3 00"), ':5: "mass" must be a plain number, not "3 00"'),
        (THOUSANDS, ':12: "1,000" under "mass" is 1000 if .* --set decimal=point'),
        (CLEAN.replace("3.5", "3,5"), ":5: 4 cells, but the header on line 1 has 3"),
        (CLEAN.replace("mass", "Width"), 'two columns are called "width"'),
        ("", "expected a header"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
