"""`download`: the newest complete dump of Chinese Wikipedia, fetched and verified."""

import errno
import shutil
from functools import partial
from pathlib import Path

import filelock
from tqdm import tqdm

from gaokao_qa.common import network
from gaokao_qa.errors import InputError
from index_build.download.listing import find_dump
from index_build.download.transfer import Transfer

DEFAULT = "https://dumps.wikimedia.org"
CONNECTIONS = 2
_TIMEOUT = 60


def download(folder: str | Path, mirror: str = DEFAULT, progress: bool = False) -> list[Path]:
    """Fetch what `folder` lacks of the dump, and return the dump's files. An interrupted download resumes."""
    folder, url = Path(folder).expanduser(), network.parse_url(mirror)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / ".lock", timeout=0), network.connect(url, CONNECTIONS, _TIMEOUT) as client:
            client.follow_redirects = True
            client.headers["Accept-Encoding"] = "identity"  # sizes and ranges must count the file's own bytes
            files = find_dump(client, url)
            transfers = [Transfer(client, file, folder) for file in files]
            _check_space(folder, sum(transfer.missing() for transfer in transfers))
            total = sum(file.size or 0 for file in files) if all(file.size for file in files) else None
            with tqdm(total=total, desc="Downloading", unit="B", unit_scale=True, disable=not progress) as bar:
                return list(network.concurrently(partial(Transfer.run, progress=bar.update), transfers, CONNECTIONS))
    except filelock.Timeout:
        raise InputError(f"{folder}: another download is writing to it") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(f"{folder}: the disk is full; free some space and run it again to resume") from None
        raise InputError(f"{folder}: cannot be written to: {error}") from None


def _check_space(folder: Path, needed: int) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(f"{folder}: the dump needs {needed / 1e6:,.0f} MB more, and the disk has {free / 1e6:,.0f} MB")
