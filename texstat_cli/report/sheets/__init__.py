"""What each command shows, described once. `plots` draws it as a figure, `thumbnails` in a page."""
