"""What the model is given, and what is made of its reply."""

import itertools
import math
import threading
from dataclasses import replace

import pytest
from llm_samples import ANSWER, PASSAGE, QUESTION, SENTENCES, ask, chat, prompt_of

from eval import llm_server
from gaokao_qa.score.readers import Cancelled
from gaokao_qa.score.readers.llm import LLMReader


def logprobs(*tokens):
    """Each token is a dict of its alternatives' probabilities, the written one first."""
    tops = [[{"token": text, "logprob": math.log(share)} for text, share in token.items()] for token in tokens]
    return {"content": [top[0] | {"top_logprobs": top} for top in tops]}


def ranked(**scores):
    """The answer of a method whose scores are probabilities."""
    return replace(ANSWER, scores=dict.fromkeys("ABCD", 0.0) | scores, decided_by="evidence")


def test_the_models_reasons_come_with_the_evidence_that_they_rightly_cite(serve):
    result = ask(serve(lambda _: chat("答案：C\n理由：秦统一后设三十六郡[3]。全国推行郡县制[2][1][7]。")).url)
    assert (result.id, result.answer, result.decided_by) == ("q1", "C", "model")
    assert result.evidence == [PASSAGE, *SENTENCES]
    assert result.explanation == "秦统一后设三十六郡[1]。全国推行郡县制[2]。"
    assert ANSWER.answer == "A"


def test_the_ranker_settles_what_the_model_wavers_on_and_no_more(serve):
    leaning = ranked(A=0.6, B=0.1, C=0.2, D=0.1)
    wavering = ask(serve(lambda _: chat("C。理由", logprobs=logprobs({"C": 0.55, "A": 0.45}))).url, answer=leaning)
    assert (wavering.answer, wavering.explanation) == ("A", None)
    assert ask(serve(lambda _: chat("C", logprobs=logprobs({"C": 0.9, "A": 0.1}))).url, answer=leaning).answer == "C"
    vote = ask(serve(lambda _: chat("C")).url, answer=leaning)
    assert vote.answer == "C" and vote.confidence < 0.7


def test_the_model_is_not_asked_where_the_ranker_is_sure(refusing_url):
    assert ask(refusing_url, answer=(sure := ranked(A=0.97, B=0.03))) is sure


def test_prose_is_written_for_the_final_choice_when_asked_for(serve):
    server = serve(lambda _: chat("<think>想</think>**西周实行分封制**[1][3]。其余各项"))
    result = ask(server.url, answer=ranked(A=0.97, B=0.03), prose=True)
    assert prompt_of(server.requests[0]).endswith("正确答案：A")
    assert (result.explanation, result.evidence[0]) == ("西周实行分封制[1]。", SENTENCES[1])


def test_prose_that_repeats_a_sentence_cites_it(serve):
    server = serve(lambda _: chat("正确答案：A. 分封制\n\n解析：西周实行分封制，诸侯世袭。秦朝不然。"))
    result = ask(server.url, answer=ranked(A=0.97, B=0.03), prose=True)
    assert (result.explanation, result.evidence[0]) == ("西周实行分封制，诸侯世袭[1]。秦朝不然。", SENTENCES[1])


def test_a_claim_that_is_marked_wrong_is_never_given(serve):
    server = serve(lambda _: chat("C"))
    passage = replace(PASSAGE, text="错误说法：秦朝在地方推行分封制。秦朝推行郡县制。")
    ask(server.url, answer=replace(ANSWER, context=[passage]))
    assert "推行分封制" not in (prompt := prompt_of(server.requests[0])) and "秦朝推行郡县制。" in prompt


def test_another_reader_can_go_first(serve):
    class ForB:
        name = "first"

        def read_all(self, items):
            return (ranked(B=0.8, C=0.01, A=0.19) for _ in items)

    reader = LLMReader(serve(lambda _: chat("C", logprobs=logprobs({"C": 0.6, "B": 0.4}))).url, "small")
    both = reader.after(ForB())
    assert (both.name, [it.answer for it in both.read_all([(QUESTION, ANSWER)] * 3)]) == ("first+llm", ["B"] * 3)
    assert next(reader.read_all([(QUESTION, ANSWER)])).answer == "C"


def test_cancelling_stops_one_caller_only(serve):
    server, cancel = serve(lambda _: chat("C")), threading.Event()
    reader = LLMReader(server.url, "small", concurrency=1, cache=False)
    answers = reader.until(cancel).read_all([(QUESTION, ANSWER)] * 3)
    next(answers)
    cancel.set()
    with pytest.raises(Cancelled):
        next(answers)
    assert len(server.requests) == 1
    assert next(reader.read_all([(QUESTION, ANSWER)])).answer == "C"


def test_the_request_tells_nothing_of_the_key_or_the_engines_choice(serve):
    server = serve(lambda _: chat("C"))
    ask(server.url, cache=False)
    other = replace(ANSWER, scores={"C": 1.0}, explanation="故选C", evidence=SENTENCES[::-1])
    ask(server.url, replace(QUESTION, answer="C", explanation="故选C"), other, cache=False)
    first, second = server.requests
    assert first.body == second.body
    assert all(text in prompt_of(first) for text in (QUESTION.stem, "D. 行省制", f"[3] 秦朝：{PASSAGE.text}"))


def test_long_evidence_is_cut_to_fit(serve):
    server = serve(lambda _: chat("C"))
    ask(server.url, answer=replace(ANSWER, context=[replace(PASSAGE, text=f"第{n}段" * 900) for n in range(50)]))
    assert "第0段" in prompt_of(server.requests[0])
    assert len(prompt_of(server.requests[0])) < 3500


def test_closed_book_sends_and_cites_no_evidence(serve):
    server = serve(lambda _: chat("答案：C[1]"))
    result = ask(server.url, closed_book=True)
    assert (result.answer, result.findings, result.evidence) == ("C", [], [])
    assert not any(piece.text in prompt_of(server.requests[0]) for piece in (*SENTENCES, PASSAGE))
    assert LLMReader(server.url, "small", closed_book=True).name == "llm-closed-book"


@pytest.mark.parametrize(
    "answer", [replace(ANSWER, scores={}), replace(ANSWER, kind="math"), replace(ANSWER, kind="multi")]
)
def test_unsupported_math_and_multi_select_questions_pass_through(refusing_url, answer):
    assert ask(refusing_url, answer=answer) is answer


@pytest.mark.parametrize(
    ("at_choice", "confidence"),
    [
        ({"C": 0.5, " C": 0.1, "B": 0.2, "The": 0.2}, 0.75),
        ({"C": 0.3, "B": 0.6}, 1),  # sampled against the odds
        ({"C": 1, "B": 0.5}, 1),  # not probabilities
        ({"C": 0.6}, 1),  # no alternatives
        ({"D": 0.6, "C": 0.4}, 1),  # not this text's tokens
    ],
)
def test_scores_come_from_usable_logprobs_at_the_choice(serve, at_choice, confidence):
    tokens = logprobs({"<think>C": 1}, {"A": 0.9, "D": 0.1}, {"\ufffd": 1}, at_choice, {"。": 1}, {"B": 1})
    server = serve(lambda _: chat("A项错误，故选C。B项也错。", logprobs=tokens))
    verdict = LLMReader(server.url, "small").verdict(QUESTION, ANSWER)
    assert (verdict.chances[2], verdict.source == "vote") == (pytest.approx(confidence), confidence == 1)
    assert sum(verdict.chances) == pytest.approx(1)
    assert LLMReader(server.url, "small").verdict(QUESTION, ANSWER) == verdict


@pytest.mark.parametrize(
    ("response", "choice"),
    [
        (chat("答案：C", reasoning_content="答案：A"), "C"),
        (chat(None, reasoning="答案：C"), "C"),
        (chat("", reasoning_content="答案：A", finish="length"), None),
        (chat([{"type": "thinking", "thinking": "答案：A"}, {"type": "text", "text": "C"}]), "C"),
    ],
)
def test_reasoning_fields(serve, response, choice):
    assert ask(serve(lambda _: response).url).answer == choice


def test_questions_are_read_lazily_together_and_in_order(serve):
    together, taken = threading.Barrier(2, timeout=5), itertools.count()

    def reply(request):
        number = int(prompt_of(request).split("#")[1])
        if number < 2:
            together.wait()
        return chat("ABCD"[number % 4])

    items = ((replace(QUESTION, stem=f"#{number}#"), ANSWER) for number in itertools.islice(taken, 100))
    answers = LLMReader(serve(reply).url, "small", concurrency=2, cache=False).read_all(items)
    assert [answer.answer for answer in itertools.islice(answers, 6)] == list("ABCDAB")
    assert next(taken) <= 10


def test_the_cache_serves_the_same_request_and_survives_damage(serve, cache):
    server = serve(lambda _: chat("故选C[1]"))
    assert ask(server.url) == ask(server.url)
    assert len(server.requests) == 1
    [entry] = cache.rglob("*.json")
    entry.write_text("{")
    for settings in ({}, {"model": "large"}, {"closed_book": True}, {"cache": False}):
        assert ask(server.url, **settings).answer == "C"
    assert len(server.requests) == 5


def test_an_unwritable_cache_does_not_fail_the_question(serve, cache):
    cache.write_text("a file in the folder's place")
    assert ask(serve(lambda _: chat("C")).url).answer == "C"


def test_the_check_for_real_servers_tells_a_right_reply_from_a_wrong_one(serve, capsys):
    llm_server.main(serve(lambda _: chat("The answer is B.")).url, "small")
    assert capsys.readouterr().out.startswith("ok")
    with pytest.raises(SystemExit, match="got C"):
        llm_server.main(serve(lambda _: chat("The answer is C.")).url, "small")
