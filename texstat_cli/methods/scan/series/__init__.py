"""A series: where its level or its spread changes."""
