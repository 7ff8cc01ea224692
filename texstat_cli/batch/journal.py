"""What `--resume` goes by: each input's outcomes, kept in a hidden folder with what they depended on."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from texstat_cli.batch.task import Delivery
from texstat_cli.io.discover import Input
from texstat_cli.io.write import write_text
from texstat_cli.report.outcome import Outcome, View

FOLDER = ".texstat"


def stamp(path: Path | None) -> str:
    """Changes whenever the file does, as far as `make` and `rsync` would notice."""
    if path is None or not os.path.exists(path):
        return ""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


@dataclass(frozen=True)
class Entry:
    path: Path
    key: str
    base: Path

    def recall(self) -> list[Outcome] | None:
        try:
            kept = json.loads(self.path.read_bytes())
            if kept["key"] != self.key or any(
                stamp(self.base / path) != old for path, old in kept["outputs"].items()
            ):
                return None
            return [
                Outcome(**{**outcome, "view": View(**outcome["view"])})
                for outcome in kept["outcomes"]
            ]
        except (OSError, ValueError, KeyError, TypeError):  # it is only a cache
            return None

    def claim(self) -> None:
        """Before any output, so that `--resume` may replace what an interrupted run left."""
        write_text(self.path, "{}")

    def keep(self, outcomes: list[Outcome]) -> None:
        if not any(outcome.record["error"] for outcome in outcomes):
            outputs = {
                path: stamp(self.base / path)
                for outcome in outcomes
                for path in outcome.record["outputs"].values()
            }
            write_text(
                self.path,
                json.dumps(
                    {"key": self.key, "outputs": outputs, "outcomes": list(map(asdict, outcomes))}
                ),
            )


def location(out: str, command: str, stem: str) -> Path:
    return Path(out, FOLDER, f"{stem}.{command}.json")


def entry(
    delivery: Delivery, command: str, stem: str, fingerprint: str, item: Input, mask: Path | None
) -> Entry | None:
    if delivery.out is None:
        return None
    key = f"{fingerprint} {item.path} {stamp(delivery.base / item.path)} {stamp(mask)}"
    return Entry(delivery.base / location(delivery.out, command, stem), key, delivery.base)
