"""Measures the language-model reader: `python -m eval.llm --help`."""
