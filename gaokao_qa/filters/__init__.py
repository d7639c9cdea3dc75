"""Stage 2 of the paper's method: which of the retrieved pages to keep."""
