"""Measures the question-bank tools."""
