"""Each file format, from its bytes to lines or records."""
