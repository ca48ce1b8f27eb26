"""Graphs, matrices and attributes of other libraries, as node lists and arrays."""
