"""Measurements that fill the tables of docs/benchmarks.md and docs/validation.md."""
