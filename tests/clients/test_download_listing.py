"""Which dump is chosen, and the command."""

import bz2
import hashlib

import pytest
import typer
from dump_mirror import DATA, EXPORTS, NAME, export, mirror, ranges
from typer.testing import CliRunner

from gaokao_qa.cli.download import download as command
from gaokao_qa.errors import InputError
from gaokao_qa.index import layout
from index_build.download import download

NEXT = f"{EXPORTS}2026-02-01/xml/bzip2/"
XML = """<mediawiki><page><title>秦朝</title><ns>0</ns><id>1</id>
<revision><id>2</id><text>秦朝在全国推行郡县制。</text></revision></page></mediawiki>"""


def older(date, algorithm, *kinds):
    names = [f"zhwiki-{date}-{kind}.xml.bz2" for kind in kinds]
    sums = "".join(f"{hashlib.new(algorithm, DATA).hexdigest()}  {name}\n" for name in names)
    files = dict.fromkeys(names, DATA) | {f"zhwiki-{date}-{algorithm}sums.txt": sums.encode()}
    return {f"/zhwiki/{date}/{name}": data for name, data in files.items()}


@pytest.mark.parametrize(
    "unfinished",
    [
        {f"{NEXT}a.xml.bz2": DATA},
        {f"{NEXT}SHA256SUMS": b""},
        {f"{NEXT}a.xml.bz2": DATA, f"{NEXT}SHA256SUMS": b"0" * 64 + b"  a.xml.bz2\n12ab"},
        {f"{NEXT}a.xml.bz2": DATA, f"{NEXT}SHA256SUMS": b"0" * 64 + b"  a.xml.bz2\n" + b"0" * 64 + b"  b.xml.bz2"},
    ],
)
def test_the_newest_finished_export_is_chosen(serve, tmp_path, unfinished):
    site = export({"old.xml.bz2": DATA}, "2025-12-01") | export({NAME: DATA, "_SUCCESS": b""}) | unfinished
    server = serve(mirror(site | older("20260120", "sha1", "pages-articles-multistream")))
    assert download(tmp_path, server.url) == [tmp_path / NAME]
    assert all(request.headers["User-Agent"].startswith("gaokao-qa/") for request in server.requests)


@pytest.mark.parametrize("algorithm", ["sha1", "md5"])
def test_the_older_layout_below_a_path(serve, tmp_path, algorithm):
    site = older("20260101", algorithm, "pages-articles", "pages-articles-multistream")
    site |= older("20260120", algorithm, "pages-articles")
    server = serve(mirror({f"/pub{path}": data for path, data in site.items()}))
    [path] = download(tmp_path, f"{server.url}/pub")
    assert (path.name, path.read_bytes()) == ("zhwiki-20260101-pages-articles-multistream.xml.bz2", DATA)


def test_a_mirror_may_redirect_and_refuse_head(serve, tmp_path):
    real = serve(mirror(export({NAME: DATA})))
    front = serve(
        lambda request: (405 if request.method == "HEAD" else 302, {"Location": real.url + request.path}, b"")
    )
    assert download(tmp_path, front.url)[0].read_bytes() == DATA


@pytest.mark.parametrize("name", ["../a.xml.bz2", "{folder}/a.xml.bz2", "..\\a.xml.bz2", "C:a.xml.bz2"])
def test_names_that_leave_the_folder_are_refused(serve, tmp_path, name):
    server = serve(mirror(export({name.format(folder=tmp_path): DATA})))
    with pytest.raises(InputError, match="not a plain file name"):
        download(tmp_path / "dumps", server.url)
    assert not ranges(server)


@pytest.mark.parametrize(("status", "message"), [(404, "no finished zhwiki dump"), (503, "HTTP 503")])
def test_a_mirror_without_a_dump(serve, tmp_path, status, message):
    with pytest.raises(InputError, match=message):
        download(tmp_path, serve(lambda _: (status, {}, b"")).url)


def test_an_unreachable_mirror(refusing_url, tmp_path):
    with pytest.raises(InputError, match=f"{refusing_url}/: cannot connect"):
        download(tmp_path, refusing_url)


def test_the_command_fetches_and_then_builds(serve, tmp_path, cache):
    app, index = typer.Typer(), tmp_path / "index"
    app.command()(command)
    server = serve(mirror(export({NAME: bz2.compress(XML.encode())})))
    arguments = ["--mirror", server.url, "--index", str(index), "--no-starter"]
    assert CliRunner().invoke(app, [*arguments, "--no-build"]).stdout == f"{cache / 'dumps' / NAME}\n"
    assert not index.exists()
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    (layer,) = layout.read_manifest(index)["layers"]
    assert (layer["pages"], layer["dump_date"]) == (1, "2026-01-01")
    assert len(ranges(server)) == 1


@pytest.mark.parametrize("guarded", ["/", ".xml.bz2"])
def test_a_server_that_wants_a_contact(serve, tmp_path, monkeypatch, guarded):
    site = mirror(export({NAME: DATA}))

    def respond(request):
        is_refused = guarded in request.path and "@" not in request.headers["User-Agent"]
        return (403, {}, b"") if is_refused else site(request)

    server = serve(respond)
    monkeypatch.delenv("GAOKAO_QA_CONTACT", raising=False)
    with pytest.raises(InputError, match=r"HTTP 403.*--contact"):
        download(tmp_path, server.url)
    with pytest.raises(InputError, match=r"HTTP 403.*although"):
        download(tmp_path, server.url, contact="nobody")
    with pytest.raises(InputError, match="email address or a URL"):
        download(tmp_path, server.url, contact="a@example.org\r\nX: y")
    monkeypatch.setenv("GAOKAO_QA_CONTACT", "a@example.org")
    assert download(tmp_path, server.url) == [tmp_path / NAME]
    assert " (a@example.org) " in server.requests[-1].headers["User-Agent"]
