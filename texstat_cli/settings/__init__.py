"""What the user chose. Each option is declared once, with its default, its help and its check."""

from texstat_cli.settings.assess import CHECKS, AssessSettings, CheckName
from texstat_cli.settings.correct import CorrectSettings
from texstat_cli.settings.curve import CurveSettings
from texstat_cli.settings.option import require
from texstat_cli.settings.reading import ReadSettings
from texstat_cli.settings.scan import ScanSettings

__all__ = [
    "CHECKS",
    "AssessSettings",
    "CheckName",
    "CorrectSettings",
    "CurveSettings",
    "ReadSettings",
    "ScanSettings",
    "require",
]
