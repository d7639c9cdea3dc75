from base64 import b64decode
from copy import copy
from dataclasses import replace
from threading import Event, Semaphore

from gaokao_qa.answer import Answer, Evidence
from gaokao_qa.errors import InputError
from gaokao_qa.index.page import STARTER, WIKIPEDIA, Page, Source
from gaokao_qa.score.readers import Cancelled

MARKUP = "<img src=x onerror=alert(1)>"
PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==")
PHOTO = b"\xff\xd8\xff" + bytes(3 * 2**20)  # larger than text may be
SENTENCE = "秦朝在地方上全面推行郡县制，郡守由皇帝任免。"
PAGES = [
    Page("郡县制", STARTER, f"郡县制是一种地方制度。{SENTENCE}后世大多沿用。", links=["分封制", "无此条目"]),
    Page("分封制", WIKIPEDIA, f"西周推行分封制{MARKUP}，诸侯世袭。", revision=7),
    Page("行省制", Source("odd", "wiki", site="javascript:alert(1)//"), "元朝推行行省制。"),
]
QUESTION = "秦朝在地方上“全面推行”的是\nA．分封制\nB．郡县制\nC．行省制\nD．郡国并行制"
SCORES = {"A": 0.001, "B": 0.7, "C": 0.26, "D": 0.039}
PAPER = "\n".join(f"{number}．{QUESTION}\n【答案】{key}" for number, key in enumerate("BAC", 1))
VERDICTS = ["agrees", "flagged", "differs"]


def dictated(**changes):
    evidence = [Evidence.of("B", PAGES[0], SENTENCE, "supports"), Evidence.of("A", PAGES[1], PAGES[1].text)]
    return replace(Answer(SCORES, evidence=evidence, decided_by="evidence"), **changes)


class Dictated:
    """A reader that always chooses B, unless the stem tells it to fail."""

    name = "dictated"

    def read_all(self, items):
        for question, answer in items:
            if "断线" in question.stem:
                raise InputError("no connection")
            if "乱答" in question.stem:
                yield replace(answer, scores={}, status="failed", explanation="no letter")
            elif answer.scores:
                evidence = dictated().evidence
                yield replace(answer, scores=SCORES, evidence=evidence, findings=[], decided_by="model")
            else:
                yield answer


class Stepped(Dictated):
    """A model that reads a new question only when `steps` is released, and notes when it is cancelled."""

    def __init__(self):
        self.steps, self.was_cancelled, self.seen, self._cancel = Semaphore(0), Event(), set(), Event()

    def until(self, cancel):
        reader = copy(self)
        reader._cancel = cancel
        return reader

    def read_all(self, items):
        for question, answer in items:
            while question.id not in self.seen and not self.steps.acquire(timeout=0.02):
                if self._cancel.is_set():
                    self.was_cancelled.set()
                    raise Cancelled
            self.seen.add(question.id)
            yield from super().read_all([(question, answer)])

    def explained(self, question, answer):
        assert question.answer is None
        return replace(answer, explanation="这是模型写的解析。")
