"""A language model behind an OpenAI-compatible chat endpoint, and the reader that asks it."""

import json
import re
import weakref
from dataclasses import replace
from functools import partial
from typing import Any

from gaokao_qa.common import network
from gaokao_qa.errors import InputError
from gaokao_qa.questions import Question
from gaokao_qa.questions.logic import analyse
from gaokao_qa.score.readers.llm.completion import Completion, ReplyError
from gaokao_qa.score.readers.llm.excerpts import excerpt
from gaokao_qa.score.readers.llm.mix import Mix, Verdict
from gaokao_qa.score.readers.llm.reader import Check, ModelReader
from gaokao_qa.score.readers.llm.reply import parse_reply, without_thoughts
from gaokao_qa.score.readers.llm.secret import KEY_VARIABLE, api_key, hide

_ROUTE = "/chat/completions"
_NOT_AUTHORISED = (401, 403)
_BAD_REQUEST = (400, 422)
_ADVICE = {
    **dict.fromkeys(_NOT_AUTHORISED, f"check {KEY_VARIABLE}"),
    **dict.fromkeys((404, 405, 501), "check the URL and the model's name"),
    **dict.fromkeys((301, 302, 303, 307, 308), "redirects are not followed, so give the final URL"),
    402: "check the account",
    407: "check the proxy",
}
# Services differ in the status that they give these faults, so they are known by what the error says.
_HOPELESS = {
    "check the account's balance": re.compile(
        r'(?i)"code": "?1113\b|余额不足|欠费|arrearage|insufficient[ _](?:balance|quota)|balance is insufficient'
    ),
    "check the model's name": re.compile(
        r"(?i)model[ _]not[ _](?:exist|found)|model \S+ (?:does not exist|not found)|模型不存在"
        r"|(?:invalid|unknown|no such) model|supported (?:api )?model names"
    ),
}
_FILTERED = re.compile(
    r"(?i)content[ _]?(?:filter|policy|exists risk)|data_?inspection_?failed|inappropriate|high risk"
    r'|敏感|"code": "?1301\b'
)
_SETTINGS = {"logprobs": ("logprobs", "top_logprobs"), "temperature": ("temperature",), "max_tokens": ("max_tokens",)}


class Endpoint:
    """Sends prompts. A fault of one request is a ReplyError; one that every request would meet is an InputError."""

    evidence_characters = 1200  # with a question and a reply, this fits a context of 4,096 tokens

    def __init__(self, url: str, model: str, concurrency: int, timeout: float, max_tokens: int) -> None:
        base = network.parse_url(url)
        self.url = base.copy_with(path=(base.path.rstrip("/").removesuffix(_ROUTE) or "/v1") + _ROUTE)
        self.name, self.concurrency, self._key = model, concurrency, api_key()
        self.identity: object = [str(self.url), model, max_tokens]
        self._settings: dict[str, Any] = {"temperature": 0, "max_tokens": max_tokens}
        self._settings |= {"logprobs": True, "top_logprobs": 5}
        self._client, self._throttle = network.connect(self.url, concurrency, timeout), network.Throttle(concurrency)
        weakref.finalize(self, self._client.close)

    def choose(self, prompt: str, question: Question, check: Check) -> Verdict:
        """The letters' probabilities where the model wrote its choice, or without them that choice as a vote."""
        completion = self._complete(prompt, check)
        try:
            reply = parse_reply(completion.text, question.options, analyse(question).kind == "negative")
        except ReplyError as error:
            raise ReplyError(f"cut off at the token limit; {error}" if completion.cut_off else error) from None
        chances = completion.chances(list(question.options), reply.choice, reply.position)
        vote = [float(letter == reply.choice) for letter in question.options]
        return Verdict(chances or vote, "letters" if chances else "vote", reply.explanation)

    def generate(self, prompt: str, max_tokens: int, check: Check) -> str:
        """The reply. The endpoint's own limit holds in place of `max_tokens`, since a model may think first."""
        return without_thoughts(self._complete(prompt, check).text)[1].strip()

    def _complete(self, prompt: str, check: Check) -> Completion:
        """The model's reply, with the key hidden should the server echo it."""
        try:
            body = self._negotiate(prompt, check)
        except network.RequestError as error:
            raise self._explain(error) from None
        try:
            completion = Completion.of(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ReplyError(f"not a chat completion: {self._quote(body.decode(errors='replace'))}") from None
        text = hide(self._key, completion.text)
        return completion if text == completion.text else replace(completion, text=text, odds=[])

    def _negotiate(self, prompt: str, check: Check) -> bytes:
        """Change the settings until the server accepts them. Later requests keep a change that the server asked for."""
        settings, is_guess = self._settings, False
        while True:
            request = {"model": self.name, "messages": [{"role": "user", "content": prompt}], **settings}
            try:
                body = network.with_retries(partial(self._post, request, check))
            except network.RequestError as error:
                said = _words_of(error)
                if error.status not in _BAD_REQUEST or _FILTERED.search(said):
                    raise
                asked_for = _as_asked(settings, said)
                if (changed := _guessed(settings) if asked_for == settings else asked_for) == settings:
                    raise
                settings, is_guess = changed, is_guess or changed != asked_for
                if not is_guess:
                    self._settings = settings
            else:
                return body

    def _post(self, request: dict[str, Any], check: Check) -> bytes:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        with self._throttle.turn():
            check()
            try:
                with network.stream(self._client, "POST", self.url, content=json.dumps(request), headers=headers) as it:
                    return network.read(it)
            except network.RequestError as error:
                if advice := next((advice for advice, sign in _HOPELESS.items() if sign.search(_words_of(error))), ""):
                    raise self._explain(error, advice) from None
                raise

    def _explain(self, error: network.RequestError, advice: str = "") -> Exception:
        """The body of a refusal is left out, because services quote the ends of the key in it."""
        said = "" if error.status in _NOT_AUTHORISED else _words_of(error)
        cause = self._quote(f"{error}: {said}" if said else str(error))
        advice = advice or _ADVICE.get(error.status or 0, "")
        if advice or isinstance(error, network.Unreachable) or error.retry_after > network.LONGEST_WAIT:
            where = hide(self._key, str(self.url.copy_with(query=None)))
            return InputError(f"{where}: {cause}" + (f"; {advice}" if advice else ""))
        return ReplyError(f"refused by the service's content filter; {cause}" if _FILTERED.search(said) else cause)

    def _quote(self, text: str) -> str:
        return excerpt(hide(self._key, text[: 2**14]))


def _words_of(error: network.RequestError) -> str:
    """An error's body, with JSON's escapes spelt out."""
    try:
        return json.dumps(json.loads(error.body), ensure_ascii=False)
    except (ValueError, RecursionError):
        return error.body


def _as_asked(settings: dict[str, Any], said: str) -> dict[str, Any]:
    """The settings without those that an error names, and with thinking off if it names that."""
    if "enable_thinking" in said:
        return settings | {"enable_thinking": False}
    refused = [key for name, keys in _SETTINGS.items() if name in said.lower() for key in keys]
    return {key: value for key, value in settings.items() if key not in refused}


def _guessed(settings: dict[str, Any]) -> dict[str, Any]:
    """Where an error names no setting: without logprobs, and then without the rest."""
    suspects = _SETTINGS["logprobs"] if "logprobs" in settings else ("temperature", "max_tokens")
    return {key: value for key, value in settings.items() if key not in suspects}


class LLMReader(ModelReader):
    """Asks `model` at `url`."""

    def __init__(
        self,
        url: str,
        model: str,
        *,
        closed_book: bool = False,
        prose: bool = False,
        mix: Mix | None = None,
        concurrency: int = 4,
        timeout: float = 120,
        cache: bool = True,
        max_tokens: int = 4096,
    ) -> None:
        if not model.strip():
            raise InputError("the LLM reader needs the name of a model")
        if concurrency < 1 or max_tokens < 1 or not 0 < timeout < 10**6:
            raise InputError("the LLM reader's concurrency, timeout and token limit must be positive and finite")
        endpoint = Endpoint(url, model, concurrency, timeout, max_tokens)
        super().__init__("llm", endpoint, closed_book=closed_book, prose=prose, mix=mix, cache=cache)
