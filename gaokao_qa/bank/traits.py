"""What is known of a bank's question: by its own fields, by an estimate, or by what its options show."""

from gaokao_qa.questions import Question
from gaokao_qa.syllabus import lessons

ESTIMATE = "难度估计"  # the field in which the difficulty tool and exams write
_MIDDLING = 0.5


def number_in(question: Question, field: str) -> float | None:
    """One of a question's other fields, if it is a number."""
    try:
        return float(question.extra[field])
    except (KeyError, TypeError, ValueError):
        return None


def difficulty_of(question: Question) -> float | None:
    """The estimate that the difficulty tool wrote, if any, else the bank's own."""
    return number_in(question, ESTIMATE) if ESTIMATE in question.extra else question.difficulty


def hardness(question: Question) -> float:
    """Its difficulty, which is middling if the bank does not know it."""
    return _MIDDLING if (level := difficulty_of(question)) is None else level


def type_of(question: Question) -> str:
    """The type that a question states, or else what its options and key show."""
    if (stated := (question.type or "").strip(" |")) or not question.options:
        return stated or "非选择题"
    return "多选题" if question.multi_select or len(question.answer or "") > 1 else "单选题"


def lacks_figure(question: Question) -> bool:
    """Whether it refers to a figure that the bank does not have."""
    return question.needs_figure and not (question.pictures and all(picture.data for picture in question.pictures))


def unit_of(question: Question) -> str:
    """The book and unit of its lesson, if that is one of the syllabus."""
    lesson = lessons().get(question.lesson or "")
    return f"{lesson.book} {lesson.unit}" if lesson else ""
