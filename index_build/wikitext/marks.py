"""Control characters that stand for structure between the rendering passes. XML cannot carry them."""

TABLE_START, TABLE_END, LINE_BREAK = "\x01", "\x02", "\x03"
