"""Paths to their contents: which reader each one gets."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nx_multicomm.io import companions
from nx_multicomm.io.contents import Contents
from nx_multicomm.io.delimited import read_table
from nx_multicomm.io.edge_list import edge_contents
from nx_multicomm.io.graph_files import read_gml, read_graphml
from nx_multicomm.io.mpx import read_mpx
from nx_multicomm.io.node_tables import attribute_frame, is_node_header, read_node_table
from nx_multicomm.io.options import Options
from nx_multicomm.io.roles import assign_roles, endpoints, header_is_an_edge, is_sure_header
from nx_multicomm.io.table import Table
from nx_multicomm.io.text import fault, notes
from nx_multicomm.io.twitter import read_twitter

READERS = {".mpx": read_mpx, ".graphml": read_graphml, ".gml": read_gml, ".ids": read_twitter}
READERS[".xml"] = read_graphml
FOLDER_SUFFIXES = [(".ids",), (".mpx",), (".edges", "_edges.txt"), (".graphml", ".gml")]
FOLDER_SUFFIXES += [(".csv", ".tsv")]
UNREAD_SUFFIXES = {".xlsx", ".xls", ".ods", ".numbers", ".json", ".gexf", ".net", ".mtx", ".mat"}
UNREAD_SUFFIXES |= {".npz", ".npy", ".parquet", ".zip", ".gz"}


def read_contents(paths: Sequence[str | os.PathLike[str]], options: Options) -> list[Contents]:
    """The files that hold edges, then the tables of nodes among `paths`."""
    if not paths:
        raise TypeError("name at least one file or folder")
    files = [file for path in paths for file in files_in(Path(path).expanduser())]
    seen = set()
    for file in files:
        if file.resolve() in seen:
            raise fault(file, None, "the file is named twice")
        seen.add(file.resolve())
    networks: list[Contents] = []
    node_tables = []
    for file in files:
        found = _read_file(file, options)
        networks += found
        if not found:
            node_tables.append(file)
    if not networks:
        raise fault(
            files[0],
            None,
            "this looks like a table of nodes, and no file holds edges; if it is an edge list, "
            "name its two node columns with `source=` and `target=`",
        )
    return networks + [_node_contents(file, networks, options) for file in node_tables]


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    for suffixes in FOLDER_SUFFIXES:
        if files := sorted(file for file in path.iterdir() if file.name.lower().endswith(suffixes)):
            return files
    raise fault(path, None, "no network was found in this folder; name the files to read")


def _read_file(path: Path, options: Options) -> list[Contents]:
    """Nothing, if the file is a table of nodes."""
    suffix = path.suffix.lower()
    if suffix in UNREAD_SUFFIXES:
        raise fault(path, None, f"{suffix} files are not read; save the edges as CSV")
    if suffix in READERS:
        return [READERS[suffix](path, options)]
    if path.name.lower().endswith("_config.txt"):
        return [
            replace(found, edges=[replace(e, layer=e.layer or name) for e in found.edges])
            for file, name in companions.configured_files(path, options)
            for found in _read_edge_list(file, options)
        ]
    return _read_edge_list(path, options)


def _edge_table(path: Path, options: Options) -> Table:
    if not options.columns:
        table = read_table(
            path,
            options.encoding,
            lambda cells: is_sure_header(cells, options),
            otherwise=lambda cells: bool(endpoints(cells, options)) or is_node_header(cells),
        )
        if not header_is_an_edge(table, options):
            return table
    return read_table(path, options.encoding)


def _read_edge_list(path: Path, options: Options) -> list[Contents]:
    table = _edge_table(path, options)
    if table.names and not endpoints(table.names, options):
        return []
    layers = nodes = None
    if not table.names:
        layers = companions.beside(path, companions.LAYER_ENDINGS)
        nodes = companions.beside(path, companions.NODE_ENDINGS)
    contents = edge_contents(*assign_roles(table, options, bool(layers)), options)
    if layers:
        contents = companions.name_layers(contents, layers, options)
    return [companions.name_nodes(contents, nodes, options) if nodes else contents]


def _node_contents(path: Path, networks: list[Contents], options: Options) -> Contents:
    nodes = [node for network in networks for node in network.nodes]
    table, column = read_node_table(path, options, nodes)
    frame = attribute_frame(table, column, options.decimal)
    notes.info("%s: attributes of the nodes in %s", path, table.title(column))
    return Contents(path, list(frame.index), [], frame)
