import sys
from functools import reduce

import pytest

import hpst_desktop as hpst
from hpst_desktop.errors import Cancelled
from hpst_prover import ProveOptions, tool

SUM = "(a+b+c+f+g+p+rho+phi+psi)"


def nested(form, term, depth):
    return reduce(lambda inner, _: form.format(inner), range(depth), term)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"claim": nested("({})", "a", 5000) + " = a"}, "nested over 50"),
        ({"claim": "-" * 3000 + "a = a"}, "nested over 50"),
        ({"claim": "+".join("a" * 9000) + " = a"}, "chained"),
        ({"claim": "a+" * 10**6}, "characters"),
        ({"claim": "a^1001 = a"}, "at most 1000"),
        ({"claim": "1e999999999 = a"}, "digits"),
        ({"claim": "a = a", "let": ["q0 = a", *(f"q{n + 1} = q{n} * q{n}" for n in range(60))]}, "4000 symbols"),
        ({"claim": "a = a", "given": ["a = b"] * 101}, "limit is 100"),
    ],
)
def test_input_past_a_limit_is_refused(options, message):
    with pytest.raises(hpst.InputError, match=message):
        hpst.prove(**options)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (f"{SUM}^40 = {SUM}^20 * {SUM}^20", "pairs of terms"),
        (nested("({})^1000", "9", 20) + " = 1", "bits"),
        ("((a^1000)^1000)^1000 = b", "factors"),
    ],
    ids=["terms", "bits", "degree"],
)
def test_an_expansion_that_blows_up_is_unknown(claim, reason):
    result = hpst.prove(claim, given=["b = a"], seconds=120)
    assert (result["verdict"], result.exit_code) == ("unknown", 3)
    assert reason in result.notes[0]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_one_step_that_needs_all_memory_is_unknown():
    top, bottom = ("*".join(f"({x}^{power} - 1)" for x in "abcfgp") for power in (900, 1))
    result = hpst.prove(f"{top} / ({bottom}) * 0 = 0", seconds=120)
    assert "memory" in result.notes[0]


def test_the_time_limit_ends_a_search():
    assert "time limit" in hpst.prove("A^1000 = A^999 @ A", seconds=0.2).notes[0]


def test_a_long_search_can_be_cancelled():
    progress = hpst.Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        tool.run(ProveOptions("A^1000 = A^999 @ A", seconds=200), progress)


def test_a_claim_too_large_to_expand_may_still_be_refuted(tmp_path):
    claim = nested("inv({} + B)", "A", 20) + " = A"
    assert hpst.prove(claim, certificate=tmp_path / "a.json", seconds=120)["verdict"] == "refuted"


def test_a_claim_at_the_limits_is_decided_and_certified(tmp_path):
    """Its degree sends it to the child process."""
    claim = nested("({})", f"b^200 * {SUM}^4" + " + a" * 235, 45) + f" = 235 * a + (b^100 * {SUM}^2)^2"
    assert hpst.prove(claim, certificate=tmp_path / "a.json", seconds=120)["verdict"] == "proved"
