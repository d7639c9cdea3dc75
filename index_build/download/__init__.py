"""`download`: the newest complete dump of Chinese Wikipedia, fetched and verified."""

from functools import partial
from pathlib import Path

from tqdm import tqdm

from gaokao_qa.common import network
from gaokao_qa.common.transfer import Transfer, check_space, file_client, writing_to
from index_build.download.listing import find_dump

DEFAULT = "https://dumps.wikimedia.org"
CONNECTIONS = 2


def download(folder: str | Path, mirror: str = DEFAULT, progress: bool = False) -> list[Path]:
    """Fetch what `folder` lacks of the dump, and return the dump's files. An interrupted download resumes."""
    folder, url = Path(folder).expanduser(), network.parse_url(mirror)
    with writing_to(folder), file_client(url, CONNECTIONS) as client:
        files = find_dump(client, url)
        transfers = [Transfer(client, file, folder) for file in files]
        check_space(folder, sum(transfer.missing() for transfer in transfers), "the dump")
        total = sum(file.size or 0 for file in files) if all(file.size for file in files) else None
        with tqdm(total=total, desc="Downloading", unit="B", unit_scale=True, disable=not progress) as bar:
            return list(network.concurrently(partial(Transfer.run, progress=bar.update), transfers, CONNECTIONS))
