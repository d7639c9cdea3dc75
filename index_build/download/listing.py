"""Finds the newest finished dump on a mirror."""

import hashlib
import re
from collections.abc import Iterator

import httpx

from gaokao_qa.common import network
from gaokao_qa.common.transfer import PLAIN_NAME, RemoteFile
from gaokao_qa.errors import InputError

_ABSENT = (403, 404, 410)  # object stores answer 403 for what they lack


def find_dump(client: httpx.Client, mirror: httpx.URL) -> list[RemoteFile]:
    """The files of the newest content export, else of the newest dump in the older layout."""
    root = mirror.copy_with(path=mirror.path.rstrip("/") + "/")
    statuses: set[int] = set()
    client.event_hooks["response"].append(lambda response: statuses.add(response.status_code))
    try:
        for checksums, algorithm, suffix in _candidates(client, root):
            if files := _finished_files(client, checksums, algorithm, suffix):
                return files
    except network.RequestError as error:
        raise InputError(f"{root}: {error}") from None
    if httpx.codes.FORBIDDEN in statuses:
        raise network.RequestError(f"{root}: HTTP 403 Forbidden", httpx.codes.FORBIDDEN)
    raise InputError(
        f"{root}: no finished zhwiki dump is readable in other/mediawiki_content_current/zhwiki/ or zhwiki/"
    )


def _candidates(client: httpx.Client, root: httpx.URL) -> Iterator[tuple[httpx.URL, str, str]]:
    """Where a checksum list may be, its algorithm, and how the names of the wanted files end, best first."""
    exports, older = root.join("other/mediawiki_content_current/zhwiki/"), root.join("zhwiki/")
    for date in _dates(client, exports, r"\d{4}-\d\d-\d\d"):
        yield exports.join(f"{date}/xml/bzip2/SHA256SUMS"), "sha256", ".xml.bz2"
    for date in _dates(client, older, r"\d{8}"):
        for algorithm in ("sha1", "md5"):
            checksums = older.join(f"{date}/zhwiki-{date}-{algorithm}sums.txt")
            yield checksums, algorithm, "-pages-articles-multistream.xml.bz2"


def _dates(client: httpx.Client, folder: httpx.URL, date: str) -> list[str]:
    return sorted(
        set(re.findall(rf"""(?i)href=["'](?:[^"'<>]*/)?({date})/?["']""", _text(client, folder))), reverse=True
    )


def _finished_files(client: httpx.Client, checksums: httpx.URL, algorithm: str, suffix: str) -> list[RemoteFile]:
    """Nothing, unless the checksum list is there and whole, and so is each wanted file that it names."""
    entry = re.compile(rf"([0-9a-fA-F]{{{2 * hashlib.new(algorithm).digest_size}}})\s+\*?(?:\./)?(.+)")
    digests = {}
    for line in filter(None, map(str.strip, _text(client, checksums).splitlines())):
        if not (match := entry.fullmatch(line)):
            return []
        if match[2].endswith(suffix):
            digests[match[2]] = match[1].lower()
    files = []
    for name, digest in digests.items():
        if not PLAIN_NAME.fullmatch(name):
            raise InputError(f"{checksums}: lists {name!r}, which is not a plain file name; choose another mirror")
        url = checksums.join(name)
        try:
            size = _size(client, url)
        except network.RequestError as error:
            if error.status in (404, 410):
                return []
            size = None  # some servers refuse HEAD; any other fault shows when the file is fetched
        files.append(RemoteFile(name, url, algorithm, digest, size))
    return files


def _text(client: httpx.Client, url: httpx.URL) -> str:
    """A page, or "" if the mirror lacks it."""

    def attempt() -> str:
        with network.stream(client, "GET", url) as response:
            return network.read(response).decode(errors="replace")

    try:
        return network.with_retries(attempt)
    except network.RequestError as error:
        if error.status not in _ABSENT:
            raise
        return ""


def _size(client: httpx.Client, url: httpx.URL) -> int | None:
    def attempt() -> int | None:
        with network.stream(client, "HEAD", url) as response:
            network.read(response)  # frees the connection for the next request
            return int(response.headers.get("Content-Length", 0)) or None

    return network.with_retries(attempt)
