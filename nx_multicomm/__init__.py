"""Communities in multiplex networks."""
