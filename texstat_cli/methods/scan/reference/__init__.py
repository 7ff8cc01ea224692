"""Known-good images: what is kept of them, and how a part is judged by it."""
