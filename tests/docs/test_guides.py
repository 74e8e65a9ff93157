import re
from pathlib import Path

import pytest

from tests.docs import rules
from tests.docs.pages import ROOT, spans
from tests.docs.reader import Reader

# Each guide, and what its reader must have been told along the way.
GUIDES = {
    "README.md": ["Verdict:"],
    "docs/first-run.md": ["Verdict:", "worn", "bittle"],
    "docs/bench.md": [
        "No problems.",
        "To carry on: robotrl resume monday --port practice",
        "Verdict:",
        "Next: Drive the robot with this set.",
        "Driven for",
    ],
    "docs/lab.md": [
        "quotient",
        "|A|",
        "Wrote both.html",
        "mine.py:TwoSided in lab",
        "SIMULATED on practice",
        "Verdict:",
    ],
}

# The worker that has designed the default robot already takes the guide that needs it.
GROUPS = {"docs/first-run.md": [pytest.mark.xdist_group("default design")]}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def size(request, monkeypatch):
    if request.param == "full":
        monkeypatch.delenv("ROBOTRL_REHEARSE")
        monkeypatch.delenv("ROBOTRL_ENGINE")
        monkeypatch.setattr(rules, "IS_FULL_SIZE", True)


@pytest.mark.parametrize(
    ("guide", "size"),
    # Even at their smallest, the lab and the bench are too long for the quick tests.
    [(guide, "small") for guide in GUIDES if guide not in ("docs/lab.md", "docs/bench.md")]
    + [
        pytest.param(guide, "full", marks=[pytest.mark.slow, *GROUPS.get(guide, [])])
        for guide in GUIDES
    ],
    indirect=["size"],
)
def test_a_guides_commands_work_in_order(guide, size):
    with Reader() as reader:
        reader.follow(ROOT / guide)
    assert [words for words in GUIDES[guide] if words not in reader.transcript] == []
    # Such as `monday/report.html`: a file in a folder that the reader has made.
    named = [span.content for span in spans(ROOT / guide, "code_inline")]
    promised = [Path(name) for name in named if re.fullmatch(r"[\w-]+/[\w/-]+\.\w+", name)]
    assert [file for file in promised if Path(file.parts[0]).is_dir() and not file.exists()] == []


def test_a_file_is_saved_where_a_page_says_and_a_failing_command_is_noticed(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "Save this as `mine.py`:\n\n```python\nopen('made', 'w')\n```\n\n"
        "```sh\npip install git+URL\npython mine.py\nrobotrl report nowhere\n```\n"
    )
    with Reader() as reader, pytest.raises(AssertionError, match="nowhere"):
        reader.follow(page)
    assert Path("made").exists()
