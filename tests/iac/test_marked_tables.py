"""A table's inferred cells are neither learnt from nor filled again."""

import pytest

from tests.conftest import read_csv, write_csv


@pytest.mark.parametrize(("mark", "inferred"), [("inferred.bed", "0.9"), ("bed_basis", "inferred")])
def test_the_network_learns_only_what_was_observed(run, mark, inferred):
    seen = [{"flow": "fast", "bed": "stone", mark: ""}] * 6 + [{"flow": "slow", "bed": "silt", mark: ""}] * 6
    guessed = [{"flow": "fast", "bed": "clay", mark: inferred}] * 20
    table = write_csv("t.csv", *seen, *guessed, {"flow": "fast", "bed": "", mark: ""})
    assert "with 1 of 1 gaps filled" in run("iac", "fill", "--table", table, "--out", "o.csv").err
    *_, guess, filled = read_csv("o.csv")
    assert (guess, filled["bed"]) == (guessed[0], "stone")
    assert filled[mark]
