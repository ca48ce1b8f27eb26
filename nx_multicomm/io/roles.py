"""Which column of an edge list is the source, the target, the layer and the weight."""

from __future__ import annotations

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from nx_multicomm.io.numbers import is_number
from nx_multicomm.io.options import Options
from nx_multicomm.io.table import Table, find_name, key
from nx_multicomm.io.text import fault

Roles = dict[str, int]

ENDPOINT_NAMES = re.findall(
    r"(\w+)/(\w+)",
    "source/target from/to src/dst src/dest src/tgt src/trg source/destination "
    "origin/destination origin/dest sender/receiver sender/recipient node1/node2 "
    "actor1/actor2 vertex1/vertex2 fromnode/tonode nodefrom/nodeto fromactor/toactor "
    "fromnodeid/tonodeid sourcenode/targetnode sourceid/targetid fromid/toid u/v",
)
LAYER_PAIR_NAMES = re.findall(
    r"(\w+)/(\w+)",
    "sourcelayer/targetlayer layersource/layertarget fromlayer/tolayer layerfrom/layerto "
    "layer1/layer2 srclayer/dstlayer",
)
LAYER_NAMES = ["layer", "layerid", "layername", "relation", "relationship", "edgetype"]
LAYER_NAMES += ["relationtype", "relationshiptype", "tietype"]
WEIGHT_NAMES = ["weight", "weights", "edgeweight", "value", "count", "strength"]
# Headers that could as well be the ids of two nodes.
ID_LIKE = re.compile(r"[uv]|.*\d")
NAME_THE_COLUMNS = (
    "if it is the header, name the two node columns with `source=` and `target=`; if there is "
    "no header, name every column in order with `columns=`"
)


def _pair(names: list[str], pairs: list[tuple[str, str]]) -> tuple[int, int] | None:
    for first, second in pairs:
        i, j = find_name(names, [first]), find_name(names, [second])
        if i is not None and j is not None:
            return i, j
    return None


def endpoints(names: list[str], options: Options) -> tuple[int, int] | None:
    """The source and target columns, if these names are an edge list's header."""
    return _pair(names, [(options.source or s, options.target or t) for s, t in ENDPOINT_NAMES])


def is_sure_header(cells: list[str], options: Options) -> bool:
    ends = endpoints(cells, options)
    if ends is None:
        return False
    named = options.source or options.target or options.layer or options.weight or options.time
    has_role = find_name(cells, LAYER_NAMES + WEIGHT_NAMES) is not None
    return bool(named) or has_role or not ID_LIKE.fullmatch(key(cells[ends[0]]))


def header_is_an_edge(table: Table, options: Options) -> bool:
    """Whether the likes of "node1,node2", taken as the header, is really the first edge."""
    ends = endpoints(table.names, options)
    if ends is None or is_sure_header(table.names, options):
        return False
    others = [name for j, name in enumerate(table.names) if j not in ends]
    if any(is_number(name) or _occurs(name, table.columns) for name in others):
        return True
    if any(_occurs(table.names[j], table.columns) for j in ends):
        cause = f"{table.names} may be the header or an edge; {NAME_THE_COLUMNS}"
        raise fault(table.path, int(table.lines[0]) - 1, cause)
    return False


def _occurs(cell: str, columns: list[pa.ChunkedArray]) -> bool:
    return bool(cell) and any(pc.any(pc.equal(column, cell)).as_py() for column in columns)


def assign_roles(table: Table, options: Options, has_layers: bool) -> tuple[Table, Roles]:
    """`has_layers` says that a file beside this one lists the layers, so they come first."""
    if options.columns:
        table = _named(table, list(options.columns))
    roles = _by_name(table, options) if table.names else _by_position(table, options, has_layers)
    if options.weight is False:
        roles.pop("weight", None)
    return table, roles


def _named(table: Table, names: list[str]) -> Table:
    if len(names) != len(table.columns):
        cause = f"{len(table.columns)} columns, but `columns=` names {len(names)}"
        raise table.fault(0, cause)
    first = [table.cell(0, j) for j in range(len(names))]
    if list(map(key, first)) == list(map(key, names)) or is_sure_header(first, Options()):
        table = table.with_header()
    return replace(table, names=names)


def _by_name(table: Table, options: Options) -> Roles:
    ends = endpoints(table.names, options)
    if ends is None:
        raise fault(table.path, None, f"no source and target among the columns {table.names}")
    roles = {"source": ends[0], "target": ends[1]}
    for role in ("layer", "weight", "time"):
        if name := getattr(options, role):
            roles[role] = table.column_named(name)
    if len(set(roles.values())) < len(roles):
        raise fault(table.path, None, f"one column was given two roles among {list(roles)}")
    layers = _pair(table.names, LAYER_PAIR_NAMES)
    if layers and roles.get("layer") in (None, *layers):
        roles["layer"], roles["target layer"] = layers
    usual = {"layer": LAYER_NAMES, "weight": WEIGHT_NAMES}
    # Gephi's Type column holds each edge's direction. In other tables it is the kind of tie.
    if (kind := find_name(table.names, ["type"])) is not None:
        kinds = {value.casefold() for value in pc.unique(table.columns[kind]).to_pylist()}
        if kinds <= {"directed", "undirected"}:
            usual["direction"] = ["type"]
        else:
            usual["layer"] = [*LAYER_NAMES, "type"]
    for role, names in usual.items():
        column = find_name(table.names, names)
        if column is not None and column not in roles.values():
            roles.setdefault(role, column)
    for column in roles.values():
        if table.names.count(table.names[column]) > 1:
            raise fault(table.path, None, f"two columns are named {table.names[column]!r}")
    return roles


def _by_position(table: Table, options: Options, has_layers: bool) -> Roles:
    width = len(table.columns)
    # A complaint quotes the first of the fullest rows, since a title may stand above it.
    opening = [[table.cell(i, j) for j in range(width)] for i in range(min(len(table), 10))]
    first = max(opening, key=lambda cells: sum(map(bool, cells)))
    row = opening.index(first)
    for name in (options.source, options.target):
        if name and find_name(first, [name]) is None:
            raise table.fault(row, f"no column {name!r} among {first}")
    if any((options.source, options.target, options.layer, options.weight, options.time)):
        raise table.fault(row, f"no source and target among {first}; {NAME_THE_COLUMNS}")
    if not 2 <= width <= 5 or not all(opening[0][:2]) or not starts_with_data(table):
        raise table.fault(row, f"cannot tell the source and target in {first}; {NAME_THE_COLUMNS}")
    if width == 2:
        order = ["source", "target"]
    elif width == 3:
        order = _three_columns(table, has_layers)
    elif width == 4:
        order = _four_columns(table, has_layers)
    else:
        order = ["source", "layer", "target", "target layer", "weight"]
    return {role: column for column, role in enumerate(order)}


def starts_with_data(table: Table) -> bool:
    """A header's cells are not numbers, do not come up again, and are not numbered like ids."""
    first = [table.cell(0, j) for j in range(len(table.columns))]
    below = [column[1:] for column in table.columns]
    if any(is_number(cell) or _occurs(cell, below) for cell in first):
        return True
    shapes = {re.sub(r"\d+", "0", cell) for cell in below[0][:20].to_pylist()}
    return shapes == {re.sub(r"\d+", "0", first[0])} and re.findall(r"\d+", first[0]) != ["1"]


def _mostly_numbers(table: Table, column: int) -> bool:
    sample = table.columns[column][:100].to_pylist()
    return 2 * sum(map(is_number, sample)) >= len(sample)


def _value_sets(table: Table) -> list[set[str]]:
    return [set(pc.unique(column[:100_000]).to_pylist()) for column in table.columns[:3]]


def _three_columns(table: Table, has_layers: bool) -> list[str]:
    if has_layers:
        return ["layer", "source", "target"]
    if _mostly_numbers(table, 2):
        return ["source", "target", "weight"]
    a, b, c = _value_sets(table)
    # The two columns of nodes share values; a column of layers shares none with them.
    if a.isdisjoint(b | c) and not b.isdisjoint(c):
        return ["layer", "source", "target"]
    if b.isdisjoint(a | c) and not a.isdisjoint(c):
        return ["source", "layer", "target"]
    return ["source", "target", "layer"]


def _four_columns(table: Table, has_layers: bool) -> list[str]:
    leading = ["layer", "source", "target", "weight"]
    third = ["source", "target", "layer", "weight"]
    if not _mostly_numbers(table, 3):
        return ["source", "target", "weight", "layer"]
    if has_layers:
        return leading
    a, b, c = _value_sets(table)
    if a.isdisjoint(b | c) != c.isdisjoint(a | b):
        return leading if a.isdisjoint(b | c) else third
    if table.separator in " \t" and (table.path.suffix.lower() == ".edges" or len(a) <= len(c)):
        return leading
    if table.separator != " " and len(c) <= len(a):
        return third
    raise table.fault(
        0,
        "cannot tell which column is the layer; name every column in order with `columns=`, "
        "such as source,target,weight,time",
    )
