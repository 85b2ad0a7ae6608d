"""The entry point. Exit codes: 0 done, 2 bad input, and whatever else a tool asks for."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from hpst_desktop.cli.commands import after_run
from hpst_desktop.cli.parser import build_parser
from hpst_desktop.cli.printing import print_result
from hpst_desktop.errors import HpstError, one_line

_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main(words: Sequence[str] | None = None) -> int:
    words = _command_first(sys.argv[1:] if words is None else list(words))
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows writes to pipes in a code page that has no ∇
    try:
        with redirect_stdout(sys.stderr):  # what a plugin prints must not spoil the JSON
            parser = build_parser(words)
        arguments = parser.parse_args(words)
        with redirect_stdout(sys.stderr):
            result = arguments.action(arguments)
        if result is not None:
            print_result(result, as_json=arguments.json)
            sys.stdout.flush()
        after_run(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (HpstError, OSError, MemoryError, ModuleNotFoundError) as error:
        if "--debug" in words:
            raise
        print(f"hpst: {one_line(error)}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    return result.exit_code if result else 0


def _command_first(words: list[str]) -> list[str]:
    """`--plugin FILE` may stand before the command, and no command means `view`."""
    start = 0
    while start < len(words) and words[start].partition("=")[0] == "--plugin":
        start += 1 if "=" in words[start] else 2
    command, *rest = words[start:] or ["view"]
    return [command, *words[:start], *rest]
