"""A question, the engine's answer to it, and responses as a chat endpoint gives them."""

import json

from gaokao_qa.answer import Answer, Evidence
from gaokao_qa.questions import Question
from gaokao_qa.score.readers.llm import LLMReader

QUESTION = Question("秦朝在地方推行的制度是", {"A": "分封制", "B": "宗法制", "C": "郡县制", "D": "行省制"})
SENTENCES = [
    Evidence("C", "郡县制", "秦朝在全国推行郡县制。", "notes", None, ""),
    Evidence("A", "分封制", "西周实行分封制。", "notes", None, ""),
]
PASSAGE = Evidence("", "秦朝", "秦统一六国，分天下为三十六郡。", "notes", None, "")
ANSWER = Answer({"A": 0.4, "B": 0.1, "C": 0.3, "D": 0.2}, evidence=SENTENCES, context=[PASSAGE, *SENTENCES], id="q1")


def chat(content, *, finish="stop", logprobs=None, **fields):
    choice = {"message": {"content": content, **fields}, "finish_reason": finish, "logprobs": logprobs}
    return 200, {}, json.dumps({"choices": [choice]}).encode()


def prompt_of(request):
    return json.loads(request.body)["messages"][0]["content"]


def ask(url, question=QUESTION, answer=ANSWER, model="small", **settings):
    [result] = LLMReader(url, model, **settings).read_all([(question, answer)])
    return result
