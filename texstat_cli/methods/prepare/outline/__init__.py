"""Find the specimen. Whatever is doubtful counts as specimen, so that no guess hides a flaw."""
