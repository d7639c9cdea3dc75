"""One OpenAI-compatible chat endpoint."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import httpx

from gaokao_qa.common import network
from gaokao_qa.errors import InputError
from gaokao_qa.score.readers.llm.completion import Completion, ReplyError
from gaokao_qa.score.readers.llm.excerpts import excerpt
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


class Endpoint:
    """Sends prompts. A fault of one request is a ReplyError; one that every request would meet is an InputError."""

    def __init__(self, url: str, model: str, max_tokens: int) -> None:
        base = network.parse_url(url)
        self.url = base.copy_with(path=(base.path.rstrip("/").removesuffix(_ROUTE) or "/v1") + _ROUTE)
        self._model, self._key = model, api_key()
        greedy = {"temperature": 0, "max_tokens": max_tokens}
        # Servers refuse settings that they lack, so each of these is tried until one is accepted.
        self._settings: list[dict[str, Any]] = [greedy | {"logprobs": True, "top_logprobs": 5}, greedy, {}]

    def complete(self, client: httpx.Client, prompt: str) -> Completion:
        """The model's reply, with the key hidden should the server echo it."""
        try:
            body = self._negotiate(client, prompt)
        except network.RequestError as error:
            raise self._explain(error) from None
        try:
            completion = Completion.of(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ReplyError(f"not a chat completion: {self._quote(body.decode(errors='replace'))}") from None
        text = hide(self._key, completion.text)
        return completion if text == completion.text else replace(completion, text=text, odds=[])

    def _negotiate(self, client: httpx.Client, prompt: str) -> bytes:
        remaining = self._settings
        while True:
            request = {"model": self._model, "messages": [{"role": "user", "content": prompt}], **remaining[0]}
            try:
                body = network.with_retries(partial(self._post, client, request))
            except network.RequestError as error:
                if error.status not in _BAD_REQUEST or not (remaining := remaining[1:]):
                    raise
            else:
                self._settings = remaining
                return body

    def _post(self, client: httpx.Client, request: dict[str, Any]) -> bytes:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        with network.stream(client, "POST", self.url, content=json.dumps(request), headers=headers) as response:
            return network.read(response)

    def _explain(self, error: network.RequestError) -> Exception:
        """The body of a refusal is left out, because services quote the ends of the key in it."""
        said = "" if error.status in _NOT_AUTHORISED else error.body
        cause = self._quote(f"{error}: {said}" if said else str(error))
        advice = _ADVICE.get(error.status or 0)
        if advice or isinstance(error, network.Unreachable) or error.retry_after > network.LONGEST_WAIT:
            where = hide(self._key, str(self.url.copy_with(query=None)))
            return InputError(f"{where}: {cause}" + (f"; {advice}" if advice else ""))
        return ReplyError(cause)

    def _quote(self, text: str) -> str:
        return excerpt(hide(self._key, text[: 2**14]))
