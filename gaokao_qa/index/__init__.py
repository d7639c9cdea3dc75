"""The on-disk format: its only reader and writer. docs/building.md describes it."""
