"""docs/robots.md says what the catalogue holds."""

import re
from pathlib import Path

from robotrl.body.catalogue import CATALOGUE

PAGE = (Path(__file__).parents[2] / "docs" / "robots.md").read_text(encoding="utf-8")


def test_the_page_lists_every_servo_and_says_which_were_measured():
    section = PAGE.split("### The catalogue\n")[1].split("\n#")[0]
    listed, measured = (set(re.findall(r"`(\w+)`", part)) for part in section.split("\nOnly "))
    assert listed == set(CATALOGUE)
    assert measured == {
        model
        for model, figures in CATALOGUE.items()
        if any(figure.source.is_measured for figure in figures.values())
    }
