import pytest


@pytest.mark.parametrize("score", ["1e307", "-10**5000", "float('nan')"])
def test_a_score_that_is_out_of_all_range_names_the_objective(
    score, inline_cli, no_report, tmp_path
):
    (tmp_path / "mine.py").write_text(f"def huge(metrics):\n    return {score}\n")
    done = inline_cli("tune", "--objective", "mine.py:huge", "--trials", 3, "--walk-time", 1)
    assert done.returncode == 2 and "mine.py, line 1: huge returned" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("identify", "run", "--out", "."), "already exists"),
        (("camera", "--source", "twin", "--length", "1\udce9"), "--length: '1?' is not"),
    ],
)
def test_an_odd_value_is_explained(words, cause, inline_cli):
    done = inline_cli(*words)
    assert done.returncode == 2 and cause in done.stderr
