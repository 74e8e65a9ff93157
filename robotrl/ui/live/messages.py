"""The live view's messages, each of which stays only for as long as it applies."""

import time
from dataclasses import dataclass, field

_MOST = 4
_NEWS_S = 6.0  # after which the next trial clears it away


@dataclass
class _Message:
    text: str
    is_trial: bool = False
    objects_to_answer: bool = False
    is_read: bool = False  # it was on the screen when the operator answered
    said_s: float = field(default_factory=time.monotonic)


class Messages:
    """The latest trial's line, and other news. Another thread may read `texts` at any time."""

    def __init__(self) -> None:
        self._messages: list[_Message] = []
        self._follows_answer = False

    @property
    def texts(self) -> list[str]:
        return [message.text for message in self._messages]

    def say(self, text: str) -> None:
        message = _Message(text, objects_to_answer=self._follows_answer)
        self._messages = [*self._messages, message][-_MOST:]

    def retract(self, text: str) -> None:
        self._messages = [each for each in self._messages if each.text != text]

    def trial_ended(self, text: str) -> None:
        """Replaces the last trial's line, and old news."""
        oldest_s = time.monotonic() - _NEWS_S
        news = (each for each in self._messages if not each.is_trial and each.said_s > oldest_s)
        self._messages = [*news, _Message(text, is_trial=True)][-_MOST:]

    def answered(self) -> None:
        """Clears the objection to the last answer. The rest may be needed for the next question."""
        self._messages = [each for each in self._messages if not each.objects_to_answer]
        for message in self._messages:
            message.is_read = not message.is_trial
        self._follows_answer = True

    def moved_on(self) -> None:
        """Clears what the operator has read, now that the questions are over."""
        self._messages = [each for each in self._messages if not each.is_read]
        self._follows_answer = False
