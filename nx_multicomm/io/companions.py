"""The files that name an edge list's layers and nodes, as muxViz and its collections ship them."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from nx_multicomm.io.contents import Contents
from nx_multicomm.io.delimited import read_table
from nx_multicomm.io.node_tables import attribute_frame, unique_ids
from nx_multicomm.io.options import Options
from nx_multicomm.io.table import Table, find_name
from nx_multicomm.io.text import fault, notes, read_text, rows

LAYER_ENDINGS = ("_layers.txt", "_layer_mapping.txt")
NODE_ENDINGS = ("_nodes.txt", "_layout.txt")


def beside(path: Path, endings: tuple[str, ...]) -> Path | None:
    """For `x_multiplex.edges` or `x.edges`, the first of `x_layers.txt` and so on that exists."""
    prefixes = (path.stem, path.stem.rsplit("_", 1)[0])
    candidates = (path.with_name(prefix + ending) for prefix in prefixes for ending in endings)
    return next((file for file in candidates if file != path and file.is_file()), None)


def _read_companion(path: Path, options: Options) -> Table:
    def is_header(cells: list[str]) -> bool:
        return find_name(cells[:1], ["layerid", "nodeid", "id"]) is not None

    return read_table(path, options.encoding, is_header, last_takes_rest=True)


def name_layers(contents: Contents, path: Path, options: Options) -> Contents:
    if all(edges.layer is None for edges in contents.edges):
        return contents
    table, ids = unique_ids(_read_companion(path, options), 0)
    if len(table.columns) < 2:
        raise fault(path, None, "expected a layer's id and its name on each line")
    table.require(1)
    (codes,), labels = table.encode(1)
    if len(labels) < len(ids):
        row = next(row for row, code in enumerate(codes) if code != row)
        raise table.fault(row, f"two layers are named {labels[codes[row]]!r}")
    rank: dict[object, int] = {layer: i for i, layer in enumerate(ids)}
    for edges in contents.edges:
        if edges.layer not in rank:
            raise fault(path, None, f"layer {edges.layer!r} of {contents.path} is not listed")
    notes.info("%s: layer names", path)
    ordered = sorted(contents.edges, key=lambda edges: rank[edges.layer])
    return replace(contents, edges=[replace(e, layer=labels[rank[e.layer]]) for e in ordered])


def name_nodes(contents: Contents, path: Path, options: Options) -> Contents:
    """Labels replace the ids if they tell every node apart. Other columns become metadata."""
    table, ids = unique_ids(_read_companion(path, options), 0)
    known = set(contents.nodes)
    if known.isdisjoint(ids):
        cause = f"none of its ids is in {contents.path}: {ids[0]!r} against {contents.nodes[0]!r}"
        raise fault(path, None, cause)
    nodes = contents.nodes + [node for node in ids if node not in known]
    metadata = attribute_frame(table, 0, options.decimal)
    column = find_name(table.names, ["nodelabel", "label"])
    labels = table.encode(column)[1] if column else []
    if column and len(labels) == len(nodes) == len(ids) and all(labels):
        label_of = dict(zip(ids, labels, strict=True))
        nodes = [label_of[node] for node in nodes]
        metadata = metadata.drop(columns=table.names[column]).rename(index=label_of)
        metadata.insert(0, table.names[0], ids)
    notes.info("%s: node %s", path, "attributes" if nodes[0] in known else "names")
    return replace(contents, nodes=nodes, metadata=metadata)


def configured_files(path: Path, options: Options) -> list[tuple[Path, str]]:
    """Each edge list of a muxViz configuration, beside it, with the second cell of its line."""
    found = []
    for line, cells in rows(path, read_text(path, options.encoding), ";"):
        file = path.with_name(Path(cells[0]).name)
        if len(cells) < 2 or not file.is_file():
            raise fault(path, line, "expected an edge list in the same folder, ';' and its name")
        found.append((file, cells[1]))
    return found
