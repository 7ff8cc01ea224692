"""What was left out of the specimen, in words."""

from __future__ import annotations

from collections.abc import Sequence

from texstat_cli.results.specimen import LeftOut

NOUNS = {
    "frame": "a frame",
    "padding": "blank padding",
    "resin": "resin",
    "air": "air",
    "scale bar": "a scale bar",
    "legend": "a legend",
}
# A smaller share is not worth a figure.
SMALLEST_STATED = 0.03


def left_out_sentence(left_out: Sequence[LeftOut]) -> str:
    """Say what was left out.

    Parameters
    ----------
    left_out
        What the search for the specimen took away.

    Returns
    -------
    str
        Such as "Left out: resin along the top (14%), and a scale bar."; empty if nothing was.
    """
    if not left_out:
        return ""
    return f"Left out: {_listed([_phrase(part) for part in left_out], ', and ')}."


def _phrase(part: LeftOut) -> str:
    words = NOUNS[part.kind]
    if len(part.sides) == 4 and part.kind != "frame":
        words += " round the specimen"
    elif 0 < len(part.sides) < 4:
        words += f" along the {_listed(part.sides, ' and ')}"
    if part.share >= SMALLEST_STATED:
        words += f" ({part.share:.0%})"
    return words


def _listed(phrases: Sequence[str], last_joint: str) -> str:
    if len(phrases) == 1:
        return phrases[0]
    return ", ".join(phrases[:-1]) + last_joint + phrases[-1]
