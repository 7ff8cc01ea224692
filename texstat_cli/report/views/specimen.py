"""What was left out of the specimen, in words."""

from collections.abc import Sequence
from dataclasses import replace

from texstat_cli.engine.field import Field
from texstat_cli.report.outcome import View
from texstat_cli.report.text import listed
from texstat_cli.results.specimen import Kind, LeftOut

NOUNS: dict[Kind, str] = {
    "frame": "a frame",
    "padding": "blank padding",
    "resin": "resin",
    # A round section looks the same in either.
    "air": "air or resin",
    "data bar": "a data bar",
    "blank lines": "blank rows or columns",
    "scale bar": "a scale bar",
    "legend": "a legend",
    "hot pixels": "hot pixels",
}
COUNTED = ("scale bar", "legend")
# A smaller share is not worth a figure.
SMALLEST_STATED = 0.03


def left_out_sentence(left_out: Sequence[LeftOut]) -> str:
    """Say what was left out."""
    if not left_out:
        return ""
    kinds = dict.fromkeys(part.kind for part in left_out)
    phrases = [_phrase([part for part in left_out if part.kind == kind]) for kind in kinds]
    return f"Left out: {listed(phrases, ', and ')}."


def doubtful_sentence(doubtful: Sequence[LeftOut]) -> str:
    """Say what was counted as specimen though it may be none, and how to leave it out."""
    if not doubtful:
        return ""
    part = max(doubtful, key=lambda part: part.share)
    what = "A level bar near the edge"
    if part.kind != "scale bar":
        what = f"A plain region at the {listed(part.sides)} ({part.share:.0%})"
    return f"{what} counts as specimen. If it is not, --mask or --crop leaves it out."


def _phrase(parts: list[LeftOut]) -> str:
    """For all the parts of one kind."""
    kind = parts[0].kind
    words = f"{len(parts)} {kind}s" if len(parts) > 1 and kind in COUNTED else NOUNS[kind]
    sides = list(dict.fromkeys(side for part in parts for side in part.sides))
    if len(sides) >= 4 and kind != "frame":
        words += " round the specimen"
    elif 0 < len(sides) < 4:
        words += f" along the {listed(sides)}"
    share = sum(part.share for part in parts)
    return f"{words} ({share:.0%})" if share >= SMALLEST_STATED else words


def with_left_out(view: View, field: Field) -> View:
    """Add what was left out of a field to the words about it."""
    sentence = left_out_sentence(field.left_out)
    if not sentence:
        return view
    page = {**view.page, "Left out": sentence.removeprefix("Left out: ")}
    return replace(view, page=page, notes=[*view.notes, sentence])
