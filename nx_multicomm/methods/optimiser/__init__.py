"""The parts of the one optimiser behind Louvain, Leiden and communities over time."""
