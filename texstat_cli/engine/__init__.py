"""Arrays only: the fast code that every method stands on."""
