"""Public networks, exactly as their publishers saved them."""

import pytest

import netspine as ns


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
