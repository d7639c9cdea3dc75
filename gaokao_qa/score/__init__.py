"""From pages and passages to a score for each option."""
