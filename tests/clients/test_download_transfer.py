"""Resuming, checksums and the disk."""

import errno
import threading
from types import SimpleNamespace
from unittest.mock import Mock

import filelock
import pytest
from dump_mirror import DATA, NAME, export, mirror, ranges

from gaokao_qa.errors import InputError
from index_build.download import download

SITE = export({NAME: DATA})


@pytest.mark.parametrize(
    ("suffix", "held", "asked"),
    [
        ("", DATA, []),
        ("", DATA[::-1], [None]),
        (".part", DATA[:100], ["bytes=100-"]),
        (".part", DATA, ["bytes=1024-"]),
        (".part", DATA + b"more", ["bytes=1028-", None]),
        (".part", b"wrong", ["bytes=5-", None]),
    ],
    ids=["whole", "damaged", "begun", "not renamed", "too long", "begun wrongly"],
)
def test_only_what_is_missing_or_wrong_is_fetched(serve, tmp_path, capsys, suffix, held, asked):
    (tmp_path / (NAME + suffix)).write_bytes(held)
    server = serve(mirror(SITE))
    assert download(tmp_path, server.url, progress=True)[0].read_bytes() == DATA
    assert ranges(server) == asked
    assert not list(tmp_path.glob("*.part"))
    assert "100%" in capsys.readouterr().err.split("\r")[-1]


def test_a_server_that_ignores_ranges(serve, tmp_path):
    (tmp_path / f"{NAME}.part").write_bytes(DATA[:100])
    server = serve(mirror(SITE, lambda *_: (200, {}, DATA)))
    assert download(tmp_path, server.url)[0].read_bytes() == DATA
    assert ranges(server) == ["bytes=100-"]


@pytest.mark.parametrize("length", [len, lambda _: None], ids=["announced", "unannounced"])
def test_a_connection_may_break_often_while_the_file_grows(serve, tmp_path, length):
    def cut(_, response):
        status, headers, body = response
        return status, headers | {"Content-Length": length(body)}, body[:100]

    server = serve(mirror(SITE, cut))
    assert download(tmp_path, server.url)[0].read_bytes() == DATA
    assert ranges(server) == [None, *(f"bytes={start}-" for start in range(100, 1024, 100))]


def test_a_transfer_that_gets_no_further_stops_and_later_resumes(serve, tmp_path):
    server = serve(mirror(SITE, lambda *_: (200, {"Content-Length": len(DATA)}, DATA[:100])))
    with pytest.raises(InputError, match="run it again to resume"):
        download(tmp_path, server.url)
    assert not (tmp_path / NAME).exists()
    server = serve(mirror(SITE))
    download(tmp_path, server.url)
    assert ranges(server) == ["bytes=100-"]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((200, {}, DATA[::-1]), "sha256 checksum was wrong"),
        ((206, {"Content-Range": "bytes 9-1023/1024"}, DATA[9:]), "wrong range"),
        ((403, {}, b""), "HTTP 403"),
    ],
    ids=["checksum", "range", "refusal"],
)
def test_bad_bytes_are_not_kept(serve, tmp_path, response, message):
    with pytest.raises(InputError, match=message):
        download(tmp_path, serve(mirror(SITE, lambda *_: response)).url)
    assert not list(tmp_path.glob("zhwiki*"))


def test_two_files_at_a_time_and_no_more(serve, tmp_path):
    pair, third, active, counts = threading.Barrier(2, timeout=5), threading.Event(), set(), []

    def count(request, response):
        active.add(request.path)
        counts.append(len(active))
        if len(active) > 2:
            third.set()
        pair.wait()
        third.wait(0.05)
        active.remove(request.path)
        return response

    files = {f"p{number}.xml.bz2": DATA[number:] for number in range(4)}
    paths = download(tmp_path, serve(mirror(export(files), count)).url)
    assert [(path.name, path.read_bytes()) for path in paths] == list(files.items())
    assert max(counts) == 2


def test_too_little_space_is_noticed_before_fetching(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1000))
    server = serve(mirror(SITE))
    with pytest.raises(InputError, match="the dump needs"):
        download(tmp_path, server.url)
    assert not ranges(server)
    (tmp_path / f"{NAME}.part").write_bytes(DATA[:100])
    assert download(tmp_path, server.url)[0].read_bytes() == DATA


def test_a_disk_that_fills_up(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("gaokao_qa.common.transfer.open", Mock(side_effect=OSError(errno.ENOSPC, "")), raising=False)
    with pytest.raises(InputError, match="the disk is full"):
        download(tmp_path, serve(mirror(SITE)).url)


def test_one_download_to_a_folder_at_a_time(refusing_url, tmp_path):
    with filelock.FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="another download"):
        download(tmp_path, refusing_url)
