"""The manual's examples run, its links lead somewhere, and its reference is that of today's options."""

import re
import runpy

import numpy as np
from manual import ROOT, blocks

import hpst_desktop as hpst


def test_the_readmes_example_writes_a_close_prediction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("README.md")[0], {})
    prediction = hpst.read("prediction.vtu")
    assert prediction.fields["error"].mean() < 0.01
    assert np.abs(prediction.pressure - hpst.read("wake").pressure).mean() < 0.01


def test_the_reference_is_not_stale():
    generator = runpy.run_path(str(ROOT / "docs/make_reference.py"))
    written = generator["PAGE"].read_text("utf-8")
    assert written == generator["page"](), "run python docs/make_reference.py"
    assert "| `--modes` | integer ≥ 1, ≤ 500 | `6` | How many modes to give. |" in written


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
