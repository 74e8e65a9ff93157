"""What a page needs to tell its reader what to type next."""

from typing import NamedTuple


class NextStep(NamedTuple):
    purpose: str  # a sentence or two
    command: str
