import pytest

import netspine as ns

from .support import T_PAIRS, T, pairs, rows

xlsxwriter = pytest.importorskip("xlsxwriter")
HEADER = ("Source", "Target", "Weight")


@pytest.fixture
def book(tmp_path):
    def book(corner=(0, 0), **sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"strings_to_formulas": False}) as file:
            for name, lines in sheets.items():
                sheet = file.add_worksheet(name)
                for i, line in enumerate(lines):
                    for j, cell in enumerate(line):
                        place = (corner[0] + i, corner[1] + j)
                        sheet.write_formula(*place, *cell) if isinstance(
                            cell, list
                        ) else sheet.write(*place, cell)
        return tmp_path / "book.xlsx"

    return book


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, *T],
        T,
        [("Links in 2026",), (), (" FROM", "to ", "Count"), *T[:3], (), *T[3:]],
        [HEADER, *((a, b, f"{w},0") for a, b, w in T)],
        [HEADER, *((a, b, ["=1+1", None, w]) for a, b, w in T)],
    ],
)
@pytest.mark.parametrize("corner", [(0, 0), (3, 2)])
def test_variants_of_a_clean_sheet(book, lines, corner):
    assert rows(ns.read(book(corner, Data=lines, Blank=[]))) == T


def test_cells_keep_their_meaning(book):
    net = ns.read(book(Data=[HEADER, ("007", 7, 1.234), ("=1+1", 'é\t"', 1e-9), (7, "NA", 2e12)]))
    assert rows(net) == [("007", "7", 1.234), ("=1+1", 'é\t"', 1e-9), ("7", "NA", 2e12)]
    assert rows(ns.read(book(Data=[HEADER, (1, 2, 3)]))) == [(1, 2, 3)]


def test_numbers_stay_numbers_among_decimal_commas(book):
    path = book(Data=[HEADER, ("a", "b", 1.125), ("b", "c", 2.375), ("c", "d", "3,5")])
    for decimal in (None, ","):
        assert ns.read(path, decimal=decimal).weight.tolist() == [1.125, 2.375, 3.5]


def test_an_error_in_a_matrix_is_not_a_blank(book):
    with pytest.raises(ns.InputError, match="row 'a', column 'b': the weight '#DIV/0!'"):
        ns.read(book(Data=[(None, "a", "b"), ("a", 0, ["=1/0", None, "#DIV/0!"]), ("b", 1, 0)]))


def test_a_matrix(book):
    cells = [(a, *(T_PAIRS.get(frozenset((a, b))) for b in "abcde")) for a in "abcde"]
    assert pairs(ns.read(book(Data=[(None, *"abcde"), *cells]))) == T_PAIRS


def test_choosing_a_sheet(book):
    assert rows(ns.read(book(Nodes=[("Id",), ("a",)], Edges=T))) == T
    assert rows(ns.read(book(About=[("Read me",)], Data=[HEADER, *T]))) == T
    path = book(Old=T[:2], New=T)
    assert rows(ns.read(path, sheet="New")) == rows(ns.read(path, sheet=1)) == T
    for sheet, message in ((None, "several sheets"), ("x", "no sheet 'x'")):
        with pytest.raises(ns.InputError, match=f"{message}.*'Old', 'New'"):
            ns.read(path, sheet=sheet)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (("a", "e", -8), "row 10: the weight -8 is negative"),
        (("a", "e", ["=1/0", None, "#DIV/0!"]), "row 10: the weight"),
        (("Total", None, 21), "row 10: the target is blank"),
        ((1234567890123456789, "a", 1), "row 10: .* more digits than a spreadsheet keeps"),
    ],
)
def test_a_bad_row_is_named(book, line, message):
    with pytest.raises(ns.InputError, match=f"sheet 'Data', {message}"):
        ns.read(book((2, 1), Data=[HEADER, *T, line]))


def test_a_truncated_book(book):
    path = book(Data=T)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ns.InputError, match="cannot be read as a spreadsheet"):
        ns.read(path)
