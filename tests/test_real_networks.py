"""Public networks, exactly as their publishers saved them."""

import numpy as np
import pandas as pd
import pytest

import netspine as ns

DIRECTED = {"directed": True}
CONTACTS = {"source": 1, "target": 2, "weight": False}
#: The options that a file needs, its nodes, and its edges and total weight with the self-loops.
NETWORKS = {
    "flights-airport.csv": (DIRECTED, 305, 5366, 7_009_728),
    "openflights-routes.dat.gz": (
        {"source": 2, "target": 4, "weight": False, **DIRECTED},
        3425,
        37_595,
        67_663,
    ),
    "paris-network_bus.csv": ({"weight": "n_vehicles", **DIRECTED}, 10_880, 12_604, 1_387_527),
    "paris-network_rail.csv": ({"weight": "n_vehicles", **DIRECTED}, 433, 1094, 99_324),
    "celegansneural.gml": ({}, 297, 2345, 8819),
    "foodweb-baydry.konect": ({}, 128, 2137, 2326.91292767),
    "Florida-bay.txt": (DIRECTED, 128, 2106, 2106),
    "US_CS_adjacency.dat": (DIRECTED, 205, 2881, 4388),
    "trade-2022-flows.csv": (DIRECTED, 51, 1567, 58_005_616_234_546),
    "ErasmusFlows.net": ({}, 35, 1223, 9_244_781),
    "migration-13_AdjacencyDirectedWeighted.csv": (DIRECTED, 10, 35, 38.673315),
    "netscience.mtx": ({}, 1589, 2742, 1189.9997242),
    "LesMiserables.gexf": ({}, 77, 254, 820),
    "Contacts_Hospital.csv.gz": (CONTACTS, 75, 1139, 32_424),
    "Primary_School.csv.gz": (CONTACTS, 242, 8317, 125_773),
    "thiers_2012.csv.gz": ({**CONTACTS, "directed": False}, 180, 2220, 45_047),
    "tij_HT09.dat": ({**CONTACTS, "directed": False}, 113, 2196, 20_818),
    "tij_InVS13.dat": (CONTACTS, 92, 755, 9827),
}


def _pajek_loops(text):
    fields = map(str.split, text.partition("*arcs")[2].splitlines())
    return [float(row[2]) for row in fields if row and row[0] == row[1]]


def loop_weights(path):
    """The weight of each self-loop, by the simplest reading of the few files that have any."""
    if path.name == "ErasmusFlows.net":
        return _pajek_loops(path.read_text(encoding="utf-8"))
    if path.name == "US_CS_adjacency.dat":
        return [w for a, b, w in np.loadtxt(path) if a == b]
    if path.name.startswith("migration"):
        return [w for w in pd.read_csv(path, sep=" ").to_numpy().diagonal() if w]
    if path.name.startswith("trade"):
        return pd.read_csv(path, sep="\t").query("`from` == to").amount.tolist()
    return [1] if path.name.startswith("openflights") else []


@pytest.mark.parametrize("name", NETWORKS)
def test_counts_and_totals(data, name):
    options, nodes, edges, total = NETWORKS[name]
    net, loops = ns.read(data / name, **options), loop_weights(data / name)
    assert (net.n_nodes, net.n_edges, net.report.self_loops) == (
        nodes,
        edges - len(loops),
        len(loops),
    )
    assert net.total_weight + sum(loops) == pytest.approx(total, rel=0, abs=1e-6)


@pytest.mark.parametrize(
    "name", [*(n for n, (options, *_) in NETWORKS.items() if options), "S114.csv"]
)
def test_a_file_that_needs_options_says_so(data, name):
    with pytest.raises(ns.InputError, match="--(directed|source|weight)"):
        ns.read(data / name)


def test_labels_and_drawings_are_kept(data, tmp_path):
    assert {"Austria", "Türkiye"} <= set(ns.read(data / "ErasmusFlows.net").nodes)
    ns.extract(data / "LesMiserables.gexf", tmp_path / "out.gexf")
    graph = pytest.importorskip("networkx").read_gexf(tmp_path / "out.gexf")
    myriel = graph.nodes["Myriel"]
    assert (graph.number_of_edges(), myriel["Modularity Class"], myriel["original_id"]) == (9, 0, 0)
    assert myriel["viz"]["position"] == {"x": -102.81979, "y": -185.35468, "z": 0.0}
    assert (myriel["viz"]["size"], myriel["viz"]["color"]["b"]) == (28.685715, 245)


def test_flights(data, device):
    with pytest.raises(ns.InputError, match="--directed"):
        ns.read(data / "flights-airport.csv")
    net = ns.read(data / "flights-airport.csv", directed=True)
    assert (net.n_nodes, net.n_edges, net.total_weight) == (305, 5366, 7_009_728)
    assert ns.disparity(net).keep().n_edges == 564


def test_us_airports(data, device, tmp_path):
    with pytest.raises(ns.InputError, match="line 1:"):
        ns.read(data / "USairport500.txt")
    (path := tmp_path / "edges.txt").write_text(
        (data / "USairport500.txt").read_text().split("\n", 1)[1]
    )
    net = ns.read(path)
    assert (net.n_edges, net.total_weight, ns.disparity(net).keep().n_edges) == (
        2980,
        453_914_166,
        304,
    )


def test_hospital_contacts(data, device):
    net = ns.read(data / "Contacts_Hospital.csv.gz", source=1, target=2, weight=False)
    assert (net.n_edges, net.total_weight, ns.disparity(net).keep().n_edges) == (1139, 32_424, 141)
