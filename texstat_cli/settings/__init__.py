"""What the user chose. Each option is declared once, with its default, its help and its check."""
