"""Where the texture differs from the rest, or from known-good images."""
