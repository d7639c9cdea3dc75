"""`download`: the newest complete dump of Chinese Wikipedia, fetched and verified."""

import os
import re
from functools import partial
from pathlib import Path

import httpx
from tqdm import tqdm

from gaokao_qa import __version__
from gaokao_qa.common import network
from gaokao_qa.common.transfer import Transfer, check_space, file_client, writing_to
from gaokao_qa.errors import InputError
from index_build.download.listing import find_dump

DEFAULT = "https://dumps.wikimedia.org"
CONNECTIONS = 2
_CONTACT = re.compile(r"[ -'*-~]{3,200}")  # printable ASCII but for the brackets that enclose it
_NO_CONTACT = (
    "Wikimedia refuses programs whose User-Agent names no contact: "
    "give your email address or URL with --contact or GAOKAO_QA_CONTACT"
)
_REFUSED = "The server refused us although the User-Agent names your contact; check it, or try another --mirror"


def download(
    folder: str | Path, mirror: str = DEFAULT, progress: bool = False, contact: str | None = None
) -> list[Path]:
    """Fetch what `folder` lacks of the dump, and return the dump's files. An interrupted download resumes.

    `contact`, by default GAOKAO_QA_CONTACT, is the email address or URL that Wikimedia wants in the User-Agent.
    """
    folder, url = Path(folder).expanduser(), network.parse_url(mirror)
    contact = (contact or os.environ.get("GAOKAO_QA_CONTACT", "")).strip()
    if contact and not _CONTACT.fullmatch(contact):
        raise InputError("the contact must be an email address or a URL, in ASCII and without brackets")
    with writing_to(folder), file_client(url, CONNECTIONS) as client:
        if contact:
            client.headers["User-Agent"] = f"gaokao-qa/{__version__} ({contact}) httpx/{httpx.__version__}"
        try:
            return _fetch(client, url, folder, progress)
        except network.RequestError as error:
            if error.status != httpx.codes.FORBIDDEN:
                raise
            raise InputError(f"{error}. {_REFUSED if contact else _NO_CONTACT}") from None


def _fetch(client: httpx.Client, url: httpx.URL, folder: Path, progress: bool) -> list[Path]:
    files = find_dump(client, url)
    transfers = [Transfer(client, file, folder) for file in files]
    check_space(folder, sum(transfer.missing() for transfer in transfers), "the dump")
    total = sum(file.size or 0 for file in files) if all(file.size for file in files) else None
    with tqdm(total=total, desc="Downloading", unit="B", unit_scale=True, disable=not progress) as bar:
        return list(network.concurrently(partial(Transfer.run, progress=bar.update), transfers, CONNECTIONS))
