"""The books, units and lessons of the senior-high 统编 and 人教 textbooks.

A subject's file has `# book` and `## unit` lines, and under them a line for each lesson: its id, then its title.
Banks store the ids, so a released id keeps its meaning.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

SUBJECTS = ("history", "politics", "geography", "biology")


@dataclass(frozen=True)
class Lesson:
    """A 课 or 节. Its id is the subject's initial, the book's number and the lesson's place in the book: `h1.3`."""

    id: str
    subject: str
    book: str
    unit: str
    title: str

    @property
    def path(self) -> str:
        """As a teacher would name it."""
        return f"{self.book} / {self.unit} / {self.title}"


@cache
def lessons() -> dict[str, Lesson]:
    """Every lesson by its id, in the order in which they are taught."""
    found = {}
    for subject in SUBJECTS:
        outline, book, unit = Path(__file__).with_name(f"{subject}.txt"), "", ""
        for line in outline.read_text("utf-8").splitlines():
            mark, _, title = line.partition(" ")
            if mark == "#":
                book = title
            elif mark == "##":
                unit = title
            elif mark:
                found[mark] = Lesson(mark, subject, book, unit, title)
    return found


def lesson_named(text: str) -> Lesson | None:
    """The one lesson that has this id, path or title, with or without its number, however it is spaced."""
    found = _by_name().get("".join(text.split()).lower(), [])
    return found[0] if len(found) == 1 else None


@cache
def _by_name() -> dict[str, list[Lesson]]:
    found: dict[str, list[Lesson]] = {}
    for lesson in lessons().values():
        for name in {lesson.id, lesson.path, lesson.title, lesson.title.partition(" ")[2]} - {""}:
            found.setdefault("".join(name.split()).lower(), []).append(lesson)
    return found
