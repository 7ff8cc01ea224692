"""Put a measured table or figure into its place in a page of the manual."""

import argparse
import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"


@dataclass(frozen=True)
class Page:
    """A page of the manual. A `quick` run only checks the code, so it leaves the page alone."""

    name: str
    quick: bool

    @classmethod
    def from_command_line(cls, name: str, description: str | None) -> Page:
        """Read `--quick` from the program's arguments."""
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--quick", action="store_true", help="run small, and write nothing")
        return cls(name, parser.parse_args().quick)

    def publish(
        self, mark: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = ""
    ) -> None:
        """Print a table, and write it between `<!-- MARK -->` and `<!-- end -->`.

        Raises
        ------
        SystemExit
            If the page has no such mark.
        """
        cells = (header, ["---"] * len(header), *rows)
        table = "\n".join(f"| {' | '.join(map(str, row))} |" for row in cells)
        if note:
            table += f"\n\n{note}"
        print(table, end="\n\n", flush=True)
        path = DOCS / self.name
        text, found = re.subn(
            f"(<!-- {mark} -->\n).*?(<!-- end -->)",
            lambda match: f"{match[1]}{table}\n{match[2]}",
            path.read_text("utf-8"),
            flags=re.DOTALL,
        )
        if not found:
            raise SystemExit(f"{path} has no place marked {mark}")
        if not self.quick:
            path.write_text(text, "utf-8")

    def publish_figure(self, name: str, figure: Figure) -> None:
        """Write a figure into the manual's folder of them."""
        if not self.quick:
            figure.savefig(DOCS / "figures" / name, dpi=90)


def machine() -> str:
    """Say in a sentence what this is running on."""
    cores = f"{os.cpu_count()} {platform.machine()} cores"
    return f"Measured on {cores}, {platform.system()}, Python {platform.python_version()}."
