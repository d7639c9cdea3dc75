"""Stage 3: from pages and passages to a score for each option."""
