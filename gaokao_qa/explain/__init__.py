"""Why an answer was chosen: its citations, and what they say about a key."""
