"""What all tables of text have in common: their encoding and their comments."""

import re

from hpst_desktop.errors import InputError

# A line that begins with a spreadsheet's error value, such as #DIV/0!, is a row and no comment.
COMMENT, ERROR_VALUE = r"^\s*(#|%|//|!)", r"^\s*#(N/A|[A-Z/0]+[!?])"


def encoding_of(start: bytes) -> str:
    import charset_normalizer

    guess = charset_normalizer.from_bytes(start, steps=1, threshold=1, cp_isolation=["utf_8", "utf_16", "latin_1"],
                                          language_threshold=1, preemptive_behaviour=False).best()  # fmt: skip
    if guess is None:
        raise InputError("this is not a text file")
    return guess.encoding


def is_comment(line: str) -> bool:
    return bool(re.match(COMMENT, line)) and not re.match(ERROR_VALUE, line)
