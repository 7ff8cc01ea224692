"""Put a measured table into its place in a page of the manual."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"


def publish(
    page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = ""
) -> None:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
    table = "\n".join(lines) + (f"\n\n{note}" if note else "")
    print(table, end="\n\n", flush=True)
    path, marks = DOCS / page, f"(<!-- {name} -->\n).*?(<!-- end -->)"
    text, found = re.subn(
        marks,
        lambda match: f"{match[1]}{table}\n{match[2]}",
        path.read_text("utf-8"),
        flags=re.DOTALL,
    )
    if not found:
        raise SystemExit(f"{path} has no place marked {name}")
    path.write_text(text, "utf-8")


def machine() -> str:
    cores = f"{os.cpu_count()} {platform.machine()} cores"
    return f"Measured on {cores}, {platform.system()}, Python {platform.python_version()}."
