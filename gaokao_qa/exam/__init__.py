"""Gives a paper, marks it, and analyses the results."""
