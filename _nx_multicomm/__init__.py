"""What NetworkX reads about the backend during its own import. Imports nothing."""


def backend_info() -> dict[str, object]:
    return {"backend_name": "multicomm", "project": "nx-multicomm", "package": "nx_multicomm"}
