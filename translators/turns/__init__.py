"""An app's recorded exchanges as turns: which continues which, what is new in each, and what the app got wrong."""

from translators.turns.comparing import News, compare_turns, drop_explained
from translators.turns.linking import Link, Seen, find_link
from translators.turns.outlines import Answer, Outline, outline_reply, outline_request
from translators.turns.turn import Turn

__all__ = [
    "Answer",
    "Link",
    "News",
    "Outline",
    "Seen",
    "Turn",
    "compare_turns",
    "drop_explained",
    "find_link",
    "outline_reply",
    "outline_request",
]
