"""Output names, tables, and the record."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
from job_tools import column, rows, write_frame

import hpst_desktop as hpst
from hpst_desktop.jobs import batch
from hpst_desktop.jobs.folder import Folder
from hpst_desktop.jobs.ledger import Ledger
from hpst_desktop.jobs.stamps import stamp
from hpst_desktop.jobs.tables import write_table


def test_outputs_beside_their_inputs_replace_nothing_and_never_share_a_name(tmp_path):
    names = ["a.csv", "a.txt", "b.dat", "B.txt", "summary.txt", "deep/a.txt"]
    inputs = {write_frame(tmp_path / name, number): number for number, name in enumerate(names)}
    before = {path: path.read_bytes() for path in inputs}

    def convert():
        return batch("convert", [tmp_path, tmp_path / "deep", tmp_path / "a.csv"], tmp_path, to="csv", workers=1)

    assert convert()["summary"] == tmp_path / "summary.csv"
    outputs = {row["source"]: row["output"] for row in rows(tmp_path / "summary.csv")}
    assert len({name.lower() for name in outputs.values()}) == len(names) and outputs["deep/a.txt"] == "deep/a.csv"
    assert [hpst.read(tmp_path / outputs[name]).velocity[0, 0] for name in names] == list(inputs.values())
    assert {path: path.read_bytes() for path in inputs} == before
    assert convert()["tasks"] == convert()["skipped"] == len(names)  # its outputs have not become inputs


def test_a_glob_that_leads_upwards_puts_no_output_outside(frames, out, monkeypatch):
    write_frame(frames.parent / "other" / "g1.csv", 1)
    monkeypatch.chdir(frames)
    assert batch("convert", ["f*.csv", "../other/g*.csv"], out, to="csv", series=True, workers=1)["done"] == 2
    assert all((out / name).resolve().is_relative_to(out) for name in column(out / "summary.csv", "output"))


def test_an_output_that_the_user_changed_is_kept(frames, out):
    batch("convert", frames, out, to="csv", workers=1)
    for name in ("f1.csv", "summary.csv"):
        (out / name).write_text("my edits")
    os.utime(out / "f2.csv", (1, 1))  # as copying does
    result = batch("convert", frames, out, to="csv", workers=1, redo=True)
    assert (out / "f1.csv").read_text() == (out / "summary.csv").read_text() == "my edits"
    assert column(result["summary"], "output") == ["f1.csv.csv", "f2.csv", "f3.csv", "f10.csv"]


def test_a_companion_file_in_the_way_fails_that_input_alone(frames, out):
    out.mkdir()
    (out / "f2.xdmf.h5").write_text("mine")
    result = batch("convert", frames, out, to="xdmf", workers=1)
    assert result["done"] == 3 and "f2.xdmf.h5 is in the way" in result["failures"][0]["error"]
    assert (out / "f2.xdmf.h5").read_text() == "mine" and not (out / "f2.xdmf").exists()
    with pytest.raises(hpst.InputError, match="what it wrote itself"):
        batch("convert", out / "f1.xdmf", out, to="xdmf")


def test_odd_names_reach_the_summary_as_text(desk, tmp_path, out):
    files = [write_frame(tmp_path / name, 1) for name in ("=1+1.csv", "Düse [2], neu.csv")]
    batch("analyze", [*files, tmp_path / "@gone.csv"], out, using="probe", label="-2+3", workers=1)
    assert column(out / "summary.csv", "source") == ["'=1+1.csv", "Düse [2], neu.csv", "'@gone.csv"]
    assert column(out / "summary.csv", "label") == ["'-2+3", "'-2+3", ""]


@pytest.mark.parametrize(
    ("value", "cell"),
    [(-1.5, "-1.5"), ("+A1", "'+A1"), (" =A1", "' =A1"), ("a;=A1", "a;'=A1"), ("0012", "'0012"), ("3-4", "'3-4"),
     ("1e5", "'1e5"), ("re-100", "re-100"), ('two\n"lines"', 'two\n"lines"'), ("\udce9.csv", "\\udce9.csv")],
)  # fmt: skip
def test_a_spreadsheet_takes_no_text_for_a_formula_number_or_date(tmp_path, value, cell):
    write_table(tmp_path / "t.csv", lambda: [{"=name": value}])
    assert rows(tmp_path / "t.csv") == [{"'=name": cell}]


def test_a_case_has_changed_when_any_file_in_it_has_but_not_by_its_outputs(tmp_path):
    field, marker = write_frame(tmp_path / "100" / "U", 1), tmp_path / "case.foam"
    before = stamp(tmp_path, tmp_path / "out")
    marker.touch()
    write_frame(tmp_path / "out" / "a.csv", 1)
    (tmp_path / "100" / "loop").symlink_to(tmp_path)
    assert stamp(marker, tmp_path / "out") == before
    write_frame(field, 22)
    assert stamp(marker, tmp_path / "out") != before


def first_format(path, *entries, version=1):
    """Written out, so that no later release can change the format unnoticed."""
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE entries (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key))")
        database.execute("PRAGMA application_id = 1213223764")
        database.execute(f"PRAGMA user_version = {version}")
        database.executemany(
            "INSERT INTO entries VALUES (?, ?, ?)", [(a, json.dumps(b), json.dumps(c)) for a, b, c in entries]
        )


def test_the_first_format_opens_and_cannot_send_an_output_elsewhere(out):
    entries = [("name", ["a", ".csv"], "kept.csv"), ("name", ["b", ".csv"], "../outside.csv")]
    first_format(out / ".hpst-job" / "record.sqlite", *entries)
    with Folder(out) as folder:
        assert [folder.name(owner, [owner], ".csv") for owner in "ab"] == ["kept.csv", "b.csv"]


def test_a_newer_or_damaged_record_is_refused_and_left_as_it_is(out):
    path = out / ".hpst-job" / "record.sqlite"
    first_format(path, version=2)
    for content, said in ((path.read_bytes(), "newer release"), (b"damaged" * 99, "delete it")):
        path.write_bytes(content)
        with pytest.raises(hpst.InputError, match=said):
            Ledger(path)
        assert path.read_bytes() == content
