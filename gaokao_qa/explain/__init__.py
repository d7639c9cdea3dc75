"""Why an answer was chosen: its pages, citations, lesson and 解析, and what they say about a key."""
