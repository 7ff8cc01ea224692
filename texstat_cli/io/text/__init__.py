"""Tables of numbers saved as text."""
