"""Finds a model's files, with their checksums, on Hugging Face, ModelScope or a mirror of either."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx
import orjson

from gaokao_qa.common import network
from gaokao_qa.common.transfer import PLAIN_NAME, RemoteFile
from gaokao_qa.errors import InputError

SITES = {
    "huggingface": "https://huggingface.co",
    "modelscope": "https://modelscope.cn",
    "hf-mirror": "https://hf-mirror.com",
}
_PREFERRED_QUANTISATION = "Q4_K_M"
_NAME = re.compile(rf"({PLAIN_NAME.pattern})/({PLAIN_NAME.pattern})(?:[:/]({PLAIN_NAME.pattern}))?")
_OF_SAFETENSORS = re.compile(r"model.*\.safetensors|config\.json|tokenizer(?:_config)?\.json|chat_template\.jinja")


@dataclass(frozen=True)
class HubName:
    """`owner/repository`, and after a colon any part of the name of one of its GGUF files."""

    owner: str
    repository: str
    part: str | None

    @classmethod
    def of(cls, text: str) -> "HubName | None":
        """None if the text is no such name."""
        match = _NAME.fullmatch(text)
        return cls(*match.groups()) if match and not match[2].lower().endswith(".gguf") else None

    def __str__(self) -> str:
        return f"{self.owner}/{self.repository}" + (f":{self.part}" if self.part else "")


def files_of(client: httpx.Client, site: httpx.URL, name: HubName) -> list[RemoteFile]:
    """One GGUF file, or else the files of a model in safetensors."""
    is_modelscope = "modelscope" in site.host or site == SITES["modelscope"]
    listing = _on_modelscope if is_modelscope else _on_huggingface
    root, repository = str(site).rstrip("/"), f"{name.owner}/{name.repository}"
    try:
        files = [it for it in listing(client, root, repository) if PLAIN_NAME.fullmatch(it.name)]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise network.RequestError("the reply is not a list of files with checksums") from None
    ggufs = [it for it in files if it.name.lower().endswith(".gguf")]
    if not ggufs and not name.part and any(it.name.endswith(".safetensors") for it in files):
        return [it for it in files if _OF_SAFETENSORS.fullmatch(it.name)]
    named = [it for it in ggufs if (name.part or _PREFERRED_QUANTISATION).lower() in it.name.lower()]
    if len(chosen := named if named or name.part else ggufs) != 1:
        listed = ", ".join(it.name for it in chosen or ggufs) or "no model"
        raise InputError(f"{name}: name one GGUF file after a colon; {repository} has {listed}", "no_model")
    return chosen


def _on_huggingface(client: httpx.Client, root: str, repository: str) -> Iterator[RemoteFile]:
    """Large files have a SHA-256, and the others git's own hash."""
    for entry in _json(client, f"{root}/api/models/{repository}/tree/main"):
        if entry["type"] == "file":
            name, size = entry["path"], int(entry["size"])
            url = httpx.URL(f"{root}/{repository}/resolve/main/{name}")
            if large := entry.get("lfs"):
                yield RemoteFile(name, url, "sha256", large["oid"], size)
            else:
                yield RemoteFile(name, url, "sha1", entry["oid"], size, header=b"blob %d\0" % size)


def _on_modelscope(client: httpx.Client, root: str, repository: str) -> Iterator[RemoteFile]:
    for entry in _json(client, f"{root}/api/v1/models/{repository}/repo/files?Revision=master")["Data"]["Files"]:
        if entry["Type"] == "blob":
            url = httpx.URL(f"{root}/models/{repository}/resolve/master/{entry['Path']}")
            yield RemoteFile(entry["Path"], url, "sha256", entry["Sha256"], int(entry["Size"]))


def _json(client: httpx.Client, url: str) -> Any:
    def attempt() -> bytes:
        with network.stream(client, "GET", httpx.URL(url)) as response:
            return network.read(response)

    return orjson.loads(network.with_retries(attempt))
