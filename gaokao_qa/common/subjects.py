"""School subjects: their names, and the word that marks each one's categories."""

from functools import lru_cache

SUBJECT_WORDS = {
    "history": "历史",
    "geography": "地理",
    "politics": "政治",
    "biology": "生物",
    "chemistry": "化学",
    "physics": "物理",
    "math": "数学",
    "chinese": "文学",
}
SUBJECT_NAMES = SUBJECT_WORDS | {"chinese": "语文"}  # as a timetable has them
DEFAULT_SUBJECT = "history"
_OTHER_NAMES = {"political": "politics", "道德与法治": "politics", "语文": "chinese"} | dict.fromkeys(
    ["歷史", "古代史", "近代史", "现代史", "世界史"], "history"
)


@lru_cache(1024)
def subject_in(text: str) -> str | None:
    """The one subject that a label, title or file name mentions in English or Chinese."""
    names = {name: name for name in SUBJECT_WORDS} | {word: name for name, word in SUBJECT_WORDS.items()} | _OTHER_NAMES
    found = {subject for name, subject in names.items() if name in text.lower()}
    if len(found) > 1:
        found.discard("chinese")  # "Chinese history"
    return found.pop() if len(found) == 1 else None
