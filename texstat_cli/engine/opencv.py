"""OpenCV, imported on first use: a clean image needs none of it, and it is slow to load."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import cv2 as cv2
else:

    class _OpenCV:
        def __getattr__(self, name: str) -> object:
            return getattr(importlib.import_module("cv2"), name)

    cv2 = _OpenCV()
