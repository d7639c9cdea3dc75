"""The Question type and its readers."""

from gaokao_qa.questions.paper.options import split_options
from gaokao_qa.questions.prompts import last_question
from gaokao_qa.questions.question import MAX_QUESTION_CHARACTERS, Question
from gaokao_qa.questions.reader import parse_questions, question_from, read_file, read_questions
from gaokao_qa.questions.reading import Reading
from gaokao_qa.questions.records import to_record

__all__ = [
    "MAX_QUESTION_CHARACTERS",
    "Question",
    "Reading",
    "last_question",
    "parse_questions",
    "question_from",
    "read_file",
    "read_questions",
    "split_options",
    "to_record",
]
