"""The manual's pages, as their tests read them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
