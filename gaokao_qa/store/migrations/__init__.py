"""One step for each change to the tables. A released step is never edited."""
