"""The `nx-multicomm` command."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from nx_multicomm.cli.parser import PROGRAM, build_parser
from nx_multicomm.cli.terminal import with_flags


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    args = build_parser().parse_args(arguments or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _complain("warning", message)
            import_module(f"nx_multicomm.cli.{args.command}").run(args)
            sys.stdout.flush()
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        _complain("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    except (ValueError, MemoryError, ImportError) as error:
        _complain("error", error)
        return 1
    return 0


def _complain(kind: str, message: object) -> None:
    print(f"{PROGRAM}: {kind}: {with_flags(message)}", file=sys.stderr)
