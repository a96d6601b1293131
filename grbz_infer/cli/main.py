"""The `grbz-infer` command: dispatch, and turning failures into one message and an exit code."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from grbz_infer.cli.arguments import parse
from grbz_infer.cli.encoding import prepare_streams, printable
from grbz_infer.cli.signals import KILLED_BY, exit_on_signals
from grbz_infer.errors import GrbzError
from grbz_infer.outputs.atomic import remove_unfinished

_BAD_INPUT = 2
_SIGPIPE = 13
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit code."""
    try:
        try:
            options = parse(arguments)
            import_module(f"grbz_infer.cli.{options.command}").run(options)
        finally:  # --help leaves by SystemExit
            sys.stdout.flush()
    except GrbzError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return KILLED_BY + signal.SIGINT
    except MemoryError:
        return _fail("there is not enough memory; split the input")
    except OSError as error:
        # Python flushes standard output again as it exits, and would report that with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            return KILLED_BY + _SIGPIPE
        return _fail(f"{error.filename or 'standard output'}: {(error.strerror or '').lower()}")
    return 0


def _fail(message: str) -> int:
    print(f"grbz-infer: error: {printable(message)}", file=sys.stderr)
    return _BAD_INPUT


def main() -> int:
    """The console script."""
    # Nothing here uses threaded BLAS, and starting its threads costs time and address space.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    exit_on_signals(remove_unfinished)
    prepare_streams()
    # Imports leave little garbage, and looking for it, then and at exit, is a sixth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = run(sys.argv[1:])
    gc.freeze()
    return code
