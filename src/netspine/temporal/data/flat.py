"""The static network with one edge for each pair of a log."""

from dataclasses import dataclass

from ...backend import Array, Device, device_of
from ...graph.attributes import Attributes
from ...graph.network import Network
from ...graph.weights import survey
from ...io.table import Column
from .log import Log
from .pairs import first_rows


@dataclass(frozen=True, eq=False)
class _Grouped(Attributes):
    """Attributes of groups of rows. Which rows were merged is worked out only for an export.

    Attributes
    ----------
    members, group
        The input's rows that are in a group (None if all are), and the group of each.
    heads
        The input's first row of each group.
    """

    members: Array | None = None
    group: Array = None
    heads: Array = None

    def export(self) -> dict[str, Column]:
        device: Device = device_of(self.group)
        with device.active():
            members = device.xp.arange(len(self.group)) if self.members is None else self.members
            firsts = self.heads[self.group]
            later, firsts = device.compress(members != firsts, members, firsts)
        return Attributes(self.columns, self.rows, (later, firsts)).export()


def grouped_attributes(log: Log, group: Array, n_groups: int) -> Attributes:
    """The other columns for groups of rows. A value is missing where a group's rows disagree."""
    attributes = log.attributes
    if not attributes.columns:
        return Attributes()
    if isinstance(attributes, _Grouped):
        attributes = Attributes(attributes.export())
    heads = first_rows(log.device, group, n_groups)
    heads = heads if attributes.rows is None else attributes.rows[heads]
    return _Grouped(attributes.columns, heads, None, attributes.rows, group, heads)


def flat_network(log: Log, weight: Array, attributes: Attributes) -> Network:
    """The pairs of `log`, with these weights."""
    if log.attributes.columns:
        log = log.noting("Other columns are blank where a pair's rows disagree.")
    source, target = log.pairs[:2]
    facts = survey(log.device, weight)
    return Network(
        log.device, source, target, weight, log.labels, log.directed, attributes, log.report, facts
    )
