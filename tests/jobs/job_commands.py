"""`hpst`, with the commands of jobs added to its parser."""

import argparse
import sys
from functools import partial

from hpst_desktop.cli import main, parser
from hpst_desktop.cli.jobs import add_job_commands


def build_parser(words):
    built = parser.build_parser(words)
    group = next(action for action in built._actions if isinstance(action, argparse._SubParsersAction))
    if "tune" not in group.choices:
        chooser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        chooser.add_argument("--using", default=parser.DEFAULT_ANALYSIS)
        chooser.add_argument("--model", default=parser.DEFAULT_MODEL)
        chosen = chooser.parse_known_args(words)[0]
        add_job_commands(partial(parser._add_command, group), parser._add_model, words, chosen)
    return built


if __name__ == "__main__":
    main.build_parser = build_parser
    sys.exit(main.main())
