"""The one error that users see: a cause and a remedy, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class Refusal(Exception):
    """Input that can't be used. The message names the cause and the remedy."""


def did_you_mean(word: object, known: Iterable[object]) -> str:
    """A sentence with the nearest known word or, failing that, the choices."""
    choices = {str(choice).casefold(): str(choice) for choice in known}
    if close := get_close_matches(str(word).casefold(), choices, n=1):
        return f"Did you mean '{choices[close[0]]}'?"
    listed = list(choices.values())
    return f"Choose from: {', '.join(listed[:20])}{', …' * (len(listed) > 20)}." if listed else ""
