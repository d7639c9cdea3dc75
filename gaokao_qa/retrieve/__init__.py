"""Stage 1: the pages and passages that a question leads to."""
