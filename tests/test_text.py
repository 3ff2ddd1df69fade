"""Delimited text as people save it: the clean result, or a message that names the cause."""

import gzip
import os
import threading

import pyarrow as pa
import pytest

import netspine as ns

from .support import T, rows

BODY = "a,b,10\na,c,1\na,d,2\nb,c,3\nc,d,1\nd,e,4\n"
CLEAN = "source,target,weight\n" + BODY


@pytest.fixture
def read(tmp_path):
    def read(text, name="edges.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ns.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BODY,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "\ufeff" + BODY,
        "\ufeff# a comment\n" + BODY,
        "\ufeff" + BODY.replace(",", "  "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        *(
            text.replace(",", d)
            for d in (";", "\t", "|", " ", "   ", " \t", ", ", " ; ")
            for text in (CLEAN, BODY)
        ),
        CLEAN.replace("\n", ",\n"),
        BODY.replace(",", " ").replace("\n", " \n"),
        CLEAN.replace("\n", "\n\n"),
        "\n\n" + CLEAN + ",,\n  \n,,\n",
        "# one, two\n% three\n" + CLEAN,
        "# source,target,weight\n" + BODY,
        "Trade flows,2020,USD\n" + CLEAN,
        "#u,v,calls\n" + BODY,
        "#,u,v,calls\n" + "".join(f"{i},{a},{b},{w}\n" for i, (a, b, w) in enumerate(T)),
        "Nr,customer,product,amount\n"
        + "".join(f"{i},{a},{b},{w}\n" for i, (a, b, w) in enumerate(T)),
        ",0,1,2\n" + "".join(f"{i},{a},{b},{w}\n" for i, (a, b, w) in enumerate(T)),
        "column_1,column_2,column_3\n" + BODY,
        '"from" "to" "weight"\n'
        + "".join(f'"{i}" "{a}" "{b}" {w}\n' for i, (a, b, w) in enumerate(T, 1)),
        "start,end,line,operator,weight\n" + "".join(f"{a},{b},x,y,{w}\n" for a, b, w in T),
        "0,1,2\n" + BODY,
        "source,target,weight\n" + BODY.replace("\n", ",\n"),
        "left,right,trips_per_day\n" + BODY,
        "country_dest,country_origin,weight\n" + "".join(f"{b},{a},{w}\n" for a, b, w in T),
        "user1,user2,weight,from_date,to_date\n" + BODY.replace("\n", ",2026-01-01,2026-02-01\n"),
        pytest.param(
            "from,to,weight,shape\n" + BODY.replace("\n", f",{'x' * 200_000}\n"), id="long"
        ),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Links between five things\n\n" + CLEAN,
        "Links, 2026,,\n,,\n" + CLEAN,
        "Exported:,2026-01-05,\n" + CLEAN,
        "Links,,\nleft,right,n\n" + BODY,
        ' FROM ,"To",Count \n' + BODY,
        "Source Node,Target Node,Edge Weight (kg)\n" + BODY,
        '"source", "target", "weight"\n' + "".join(f'"{a}", "{b}", {w}\n' for a, b, w in T),
        "value,dst,src\n" + "".join(f"{w},{b},{a}\n" for a, b, w in T),
        "id,year,left,right,calls\n"
        + "".join(f"{i},2026,{a},{b},{w}\n" for i, (a, b, w) in enumerate(T)),
        ",left,right,calls\n" + "".join(f"{i},{a},{b},{w}\n" for i, (a, b, w) in enumerate(T)),
        "from;to;weight\n" + "".join(f"{a};{b};{w},0\n" for a, b, w in T),
        "".join(f"{a};{b};{w},00\n" for a, b, w in T),
        "".join(f"{a},{b},+{w}.0E+00\n" for a, b, w in T),
    ],
)
def test_variants_of_a_clean_file(read, text):
    assert rows(read(text)) == T


def test_compression_and_encodings(read):
    assert rows(read(gzip.compress(CLEAN.encode()), "edges.csv.gz")) == T
    assert rows(read(pa.compress(CLEAN.encode(), "zstd", asbytes=True), "edges.csv.zst")) == T
    accents = "from,to,weight\nZürich,Genève,2\n"
    for encoding in ("cp1252", "utf-16"):
        assert rows(read(accents.encode(encoding), encoding=encoding)) == [("Zürich", "Genève", 2)]
        with pytest.raises(ns.InputError, match="encoding="):
            read(accents.encode(encoding))
    with pytest.raises(ns.InputError, match="encoding="):
        read((CLEAN + BODY * 5000 + "é,a,1\n").encode("cp1252"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[CLEAN], daemon=True).start()
    assert rows(ns.read(pipe)) == T


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["007", "7", "8"], ["007", "7", "8"]),
        (["0x10", "16", "8"], ["0x10", "16", "8"]),
        (["-0", "0", "8"], ["-0", "0", "8"]),
        (["+1", "1", "8"], ["+1", "1", "8"]),
        (["1.0", "1", "1e0"], ["1.0", "1", "1e0"]),
        (["NA", "NAN", "null"], ["NA", "NAN", "null"]),
        (["a", "#tag", "%b"], ["a", "#tag", "%b"]),
        (["1", "2", "x"], ["1", "2", "x"]),
        (['"Doe, J"', '"say ""hi"""', '"two\nlines"'], ["Doe, J", 'say "hi"', "two\nlines"]),
        (["-3", "0", "12"], [-3, 0, 12]),
        (
            ["1234567890123456789", "1234567890123456790", "1"],
            [1234567890123456789, 1234567890123456790, 1],
        ),
        (["18446744073709551615", "1", "2"], [2**64 - 1, 1, 2]),
        (["9" * 25, "1", "2"], ["9" * 25, "1", "2"]),
    ],
)
def test_ids_are_as_written(read, ids, expected):
    a, b, c = ids
    x, y, z = expected
    assert rows(read(f"source,target,weight\n{a},{b},1\n{b},{c},2\n")) == [(x, y, 1), (y, z, 2)]


@pytest.mark.parametrize(
    ("weights", "options", "expected"),
    [
        (["1,5", "2"], {}, [1.5, 2]),
        (["1.234,5", "7"], {}, [1234.5, 7]),
        (["1,234.5", "7"], {}, [1234.5, 7]),
        (["1,234,567", "1,234"], {}, [1234567, 1234]),
        (["1 234", "1'000"], {}, [1234, 1000]),
        (["0,125", "1,234"], {}, [0.125, 1.234]),
        (["1,5E+02", "1"], {}, [150, 1]),
        (["1,234", "7"], {"decimal": ","}, [1.234, 7]),
        (["1,234", "7"], {"decimal": "."}, [1234, 7]),
        (["1.234", "7"], {"decimal": ","}, [1234, 7]),
    ],
)
def test_decimal_commas_and_thousands(read, weights, options, expected):
    net = read("from;to;weight\na;b;{}\nb;c;{}\n".format(*weights), **options)
    assert net.weight.tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "a,e,-8\n", "line 8: the weight -8 is negative"),
        (CLEAN + "a,e,NaN\n", "line 8: the weight is NaN"),
        (CLEAN + "a,e,inf\n", "line 8: the weight is infinite"),
        (CLEAN + "a,e,\n", "line 8: the weight is missing"),
        (CLEAN + "a,e,0x10\n", "line 8: the weight '0x10' is not a number"),
        (CLEAN + "Total,,21\n", "line 8: the target is blank"),
        (CLEAN + CLEAN, "line 8: the weight 'weight' is not a number"),
        ('# note\n\nsource,target,weight\n"x\ny",b,1\n\n,,\na,b,12x\n', "line 8: the weight '12x'"),
        ("left,right,calls\n" + BODY + "a,e,many\n", "line 8: the weight 'many'"),
        ("a,b,many\n" + BODY, "line 1: the weight 'many'"),
        ("x,a,\n" + BODY, "line 1: the weight is missing"),
        ("x,y\n" + BODY, "line 1: neither an edge of 3 fields"),
        ("5 6 1 1 0\n" + BODY.replace(",", " "), "line 1: neither an edge of 3 fields"),
        (CLEAN + "a,e\n" + BODY, "line 8: 2 fields"),
        (CLEAN + "a,e,1,5\n", "line 8: 4 fields"),
        ((CLEAN + "a,e\n").replace(",", "  "), "line 8: 2 fields"),
        ('from,to,weight,note\na,b,1,"5 inch\nb,c,2,x\nc,d,3,y\n', "line 2: a quote is not closed"),
        ("from;to;weight\na;b;1,234\nb;c;7\n", "line 2: the weight '1,234' could be 1234 or 1.234"),
        ("from;to;weight\na;b;7\nb;c;1.234\n", "line 3: the weight '1.234' could be 1.234 or 1234"),
        ("from;to;weight\na;b;1,5\nb;c;2.5\n", "line 3: .* decimal mark"),
        (CLEAN + "b,a,3\n", "line 8: the pair 'b', 'a' repeats line 2 in the other direction"),
        ("from,to,km,seats\na,b,1,2\n", "any of columns 'km', 'seats' could be the weight"),
        ("a b 1 2\nb c 3 4\n", "any of columns 2, 3 could be the weight"),
        ("a b 1700000000\nb c 1700000020\n", "column 2 looks like Unix times"),
        ("20 1 2\n20 2 3\n40 3 1\n60 1 3\n", "as in time, source, target.*--source 1 --target 2"),
        ("origin,airline,final,weight\na,x,b,1\n", "cannot tell which columns hold the nodes"),
        ("left,right\nx,y\ny,z\n", "cannot tell whether .* is a header"),
        ("from,to,Type\na,b,Directed\nb,c,Undirected\n", "mixes directed and undirected"),
        ("country,partner,2020\n" + BODY, "cannot tell whether .* is a header"),
        ("x,y,NA\n" + BODY, "cannot tell whether .* is a header"),
        ("u,v,weight,source_db,target_type\na,b,1,x,y\n", "which columns hold the nodes"),
        ("u,v,weight,origin_region,dest_region\na,b,1,x,y\n", "which columns hold the nodes"),
        ("from,to,trips\na,b,10 kg\nb,c,2 kg\n", "line 2: the weight '10 kg'"),
        ("from,to,trips\na,b,3\nb,c,-\nc,d,-\n", "line 3: the weight '-'"),
        ("from,to\na,b\nfrom,to\nb,c\n", "line 3: the header is repeated"),
        (
            'from\tto\tweight\n"\tb\t10\nb\tc\t2\n"\tc\t5\nc\td\t1\n',
            "line 2: a quote makes one field",
        ),
        ("Ann Lee\t5\nBo Wu\t4\n", "delimiter="),
        ("0,1,2\n10,11,3\n11,12,4\n", "cannot tell whether .* is a header"),
        ("start,end,trips,km\n1,2,3,7\n2,3,4,9\n", "which columns hold the nodes"),
        ('"","X1","X2","X3"\n"1",0,15,25\n"2",45,0,35\n"3",65,75,0\n', "looks like a matrix"),
        (",x,y,z\na,10,5,2\nb,7,11,3\n", "looks like a matrix"),
        ("0 1 {'weight': 4}\n0 2 {'weight': 5}\n", "write_weighted_edgelist"),
        ("#a,#b,3\nx,y,2\ny,z,1\n", "line 1: this could be a comment or an edge"),
        ("% bip unweighted\n1 1\n1 2\n", "is bipartite"),
        ('from,to,weight\n"say \\"hi\\"",b,1\n', "line 2: a quote is not closed, or not doubled"),
        ("a\nb\n", "delimiter="),
        ("", "has no rows"),
    ],
)
def test_what_is_wrong_is_named(read, text, message):
    with pytest.raises(ns.InputError, match=f"edges.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            "Firm A,Firm B\nx,y\nOrigin Energy,Target Corp\n",
            {},
            [("x", "y", 1), ("Origin Energy", "Target Corp", 1)],
        ),
        (
            "word1,word2\nthe,cat\nfrom,to\nsat,on\n",
            {},
            [("the", "cat", 1), ("from", "to", 1), ("sat", "on", 1)],
        ),
        (
            "a,b,10,\nb,c,3,\nsource,target,4,\n",
            {},
            [("a", "b", 10), ("b", "c", 3), ("source", "target", 4)],
        ),
        ("reporter,partner,2020\n1,2,5\n2,3,4\n", {}, [(1, 2, 5), (2, 3, 4)]),
        ("from,to,2020,2021\na,b,5,6\n", {"weight": 2021}, [("a", "b", 6)]),
        ("# source,target,weight\n" + BODY, {"header": True}, T),
        ("# i j time\n1 2 20\n1 2 40\n", {}, [(1, 2, 2)]),
        ("1 2\t5\n1 3\t4\n", {}, [(1, 2, 5), (1, 3, 4)]),
        ("1 2 1,5\n1 3 2,5\n", {}, [(1, 2, 1.5), (1, 3, 2.5)]),
        (
            "Doe, J\tRoe, R\t2\nRoe, R\tPoe, E\t3\n",
            {},
            [("Doe, J", "Roe, R", 2), ("Roe, R", "Poe, E", 3)],
        ),
    ],
)
def test_rows_that_resemble_headers_and_headers_that_resemble_rows(read, text, options, expected):
    assert rows(read(text, **options)) == expected


def test_what_the_first_lines_do_not_show(read):
    for last, label in (('"x,y"', "x,y"), ('"x"', "x"), (" x\u00a0", "x")):
        assert rows(read(CLEAN + BODY * 99 + f"a,{last},1\n"))[-1] == ("a", label, 1)
    assert rows(read("1 2 3\n" * 200 + "1  007 3\n"))[-1] == ("1", "007", 3)


def test_an_accent_is_the_same_however_it_is_composed(read):
    net = read("from,to,weight\nZu\u0308rich,a,1\nb,Z\u00fcrich,2\n")
    assert rows(net) == [("Zu\u0308rich", "a", 1), ("b", "Zu\u0308rich", 2)]


def test_the_last_suffix_decides(read):
    assert (
        rows(read(CLEAN, "my.gml.csv"))
        == rows(read(gzip.compress(CLEAN.encode()), "E.CSV.GZ"))
        == T
    )
    with pytest.raises(ns.InputError, match="is compressed"):
        read(gzip.compress(CLEAN.encode()))


def test_choosing_columns(read):
    text = "t,Left,right,km,seats\n1,a,b,5,70\n2,b,c,6,80\n"
    expected = [("a", "b", 70), ("b", "c", 80)]
    assert rows(read(text, weight="seats")) == expected
    assert rows(read(text, source="left", target=2, weight="4")) == expected
    assert rows(read(text, weight=False)) == [("a", "b", 1), ("b", "c", 1)]
    with pytest.raises(ns.InputError, match="weight='price' is neither.*'t', 'Left'"):
        read(text, weight="price")
    with pytest.raises(ns.InputError, match="must be different"):
        read(text, source=1, target="Left")


def test_a_sorted_list_whose_weights_resemble_its_nodes(read):
    lines = (f"{a} {b} {a * b % 300 + 1}\n" for a in range(400) for b in range(400) if a != b)
    assert read("".join(lines), directed=True).n_edges == 400 * 399


def test_ids_and_times_are_never_the_weight(read):
    net = read("source,target,id,timestamp\na,b,7,1700000000\na,b,8,1700000020\n")
    assert rows(net) == [("a", "b", 2)]


def test_headers_of_unweighted_files(read):
    path = [("x", "y", 1), ("y", "z", 1)]
    assert rows(read("x,y\ny,z\n")) == path
    assert rows(read("actor1,actor2\nx,y\ny,z\n")) == path
    assert rows(read("left,right\nx,y\ny,z\n", header=True)) == path
    assert rows(read("# FromNodeId\tToNodeId\nx\ty\ny\tz\n")) == path


@pytest.mark.parametrize(
    ("text", "directed"),
    [
        ("% asym posweighted\n% 2 2 2\n1 2  1\n2 1  3\n", True),
        ("% sym posweighted\n1 2 1\n2 1 3\n", False),
        ("Source,Target,Type,Weight\n1,2,Directed,1\n2,1,Directed,3\n", True),
        ("Source,Target,Type,Weight\n1,2,Undirected,1\n2,1,Undirected,3\n", False),
    ],
)
def test_a_declared_direction_yields_only_to_the_argument(read, text, directed):
    assert read(text).directed is directed
    assert read(text, directed=not directed).directed is not directed


def test_a_type_column_does_not_outlive_the_argument(read, tmp_path):
    read("Source,Target,Type\n1,2,Directed\n", directed=False).write(tmp_path / "out.csv")
    assert not ns.read(tmp_path / "out.csv").directed


def test_other_columns_keep_their_meaning(read):
    net = read("from,to,weight,zip,km,n,note\na,b,1,01234,1.5,3,NA\nb,c,2,98765,2,,\n")
    assert net.to_arrow().select([3, 4, 5, 6]).to_pydict() == {
        "zip": ["01234", "98765"],
        "km": [1.5, 2.0],
        "n": [3, None],
        "note": ["NA", ""],
    }


def test_files_that_cannot_be_read(read, tmp_path):
    with pytest.raises(ns.InputError, match="nothing.csv: no such file"):
        ns.read(tmp_path / "nothing.csv")
    for size in (30, -20):
        with pytest.raises(ns.InputError, match="edges.csv.gz cannot be read"):
            read(gzip.compress((CLEAN + BODY * 999).encode())[:size], "edges.csv.gz")
