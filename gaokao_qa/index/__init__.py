"""The on-disk format: its only reader and writer. docs/index-format.md describes it."""
