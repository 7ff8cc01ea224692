"""Each command's result in a materials engineer's words, for every renderer to share."""
