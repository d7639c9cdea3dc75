"""The pages and passages that a question leads to."""
