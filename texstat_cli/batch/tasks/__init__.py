"""What each command does with one picture: analyse it, write its files, and describe it."""
