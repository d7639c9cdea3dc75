"""Plumbing that every part shares, and that knows nothing of questions or indexes."""
