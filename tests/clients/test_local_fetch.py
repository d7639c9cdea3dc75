"""Fetching a model from mocks of the hubs, and what the commands then do."""

import hashlib
import json
import threading
from pathlib import Path

import pytest

pytest.importorskip("onnxruntime")
pytest.importorskip("xllamacpp")
from tiny_models import write_gguf
from typer.testing import CliRunner

from gaokao_qa.cli import app
from gaokao_qa.errors import InputError
from gaokao_qa.score.readers import Cancelled, local
from gaokao_qa.score.readers.local import hub

EXAMPLE = str(Path(__file__).parents[2] / "examples/question.json")
FILE = "Tiny-Q4_K_M.gguf"


@pytest.fixture(autouse=True)
def models(monkeypatch, tmp_path, refusing_url):
    """No test can reach a real hub."""
    monkeypatch.setenv("GAOKAO_QA_MODELS", str(tmp_path / "models"))
    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    monkeypatch.setattr(hub, "SITES", dict.fromkeys(hub.SITES, refusing_url))
    return tmp_path / "models"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_gguf(tmp_path_factory.mktemp("own") / FILE)


def site(files, served=None):
    """Answers for me/tiny as Hugging Face does and as ModelScope does."""
    tree, listing = [], []
    for name, data in files.items():
        digest, blob = hashlib.sha256(data).hexdigest(), hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
        large = {"lfs": {"oid": digest}} if len(data) > 999 else {}
        tree.append({"type": "file", "path": name, "size": len(data), "oid": blob} | large)
        listing.append({"Type": "blob", "Path": name, "Size": len(data), "Sha256": digest})
    pages = {
        "/api/models/me/tiny/tree/main": json.dumps(tree).encode(),
        "/api/v1/models/me/tiny/repo/files?Revision=master": json.dumps({"Data": {"Files": listing}}).encode(),
    }
    for folder in ("/me/tiny/resolve/main", "/models/me/tiny/resolve/master"):
        pages |= {f"{folder}/{name}": served or data for name, data in files.items()}

    def reply(request):
        if (data := pages.get(request.path)) is None:
            return 404, {}, b""
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        return 206, {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}, data[start:]

    return reply


def test_a_fetch_that_is_cancelled_resumes_and_then_needs_no_network(serve, tiny):
    server = serve(site({FILE: tiny.read_bytes(), "Tiny-Q8_0.gguf": b"other", "../up.gguf": b""}))
    cancel, told = threading.Event(), []
    with pytest.raises(Cancelled):
        local.fetch("me/tiny", server.url, lambda _, done, total: done and cancel.set(), cancel)
    assert not local.status().is_ready and local.default_reader() is None
    status = local.fetch("me/tiny", server.url, lambda *step: told.append(step))
    assert server.requests[-1].headers["Range"]
    assert (status.is_ready, status.path.read_bytes()) == (True, tiny.read_bytes())
    assert ("download", size := tiny.stat().st_size, size) in told and told[-1][0] == "convert"
    assert local.LocalReader("me/tiny").model.name == local.default_reader().model.name == "Tiny-Q4_K_M"


def test_modelscope_stands_in_where_hugging_face_cannot_be_reached(serve, tiny):
    server = serve(site({FILE: tiny.read_bytes()}))
    hub.SITES["modelscope"] = server.url
    assert local.fetch("me/tiny:q4").is_ready
    assert server.requests[-1].path == f"/models/me/tiny/resolve/master/{FILE}"


def test_only_what_a_safetensors_model_needs_is_fetched(serve):
    files = {"config.json": b"{}", "tokenizer_config.json": b"{}", "model.safetensors": bytes(1000), "run.py": b"1"}
    server = serve(site(files))
    with pytest.raises(InputError, match="use a GGUF file"):
        local.fetch("me/tiny", server.url)
    assert [Path(request.path).name for request in server.requests[1:]] == list(files)[:3]


@pytest.mark.parametrize(
    ("name", "served", "message"),
    [
        ("me/tiny:Q4", b"GGUF but altered", "checksum was wrong"),
        ("me/tiny:Q", None, "name one GGUF file .* Tiny-Q4_K_M.gguf, Tiny-Q8_0.gguf"),
        ("me/other", None, "404.* check the name"),
        ("me/tiny:Q8", None, "damaged or incomplete"),
        ("folder/absent.gguf", None, "no such file"),
        (EXAMPLE, None, "not a GGUF file"),
    ],
)
def test_a_fetch_that_fails_leaves_no_default(serve, tiny, name, served, message):
    server = serve(site({FILE: b"GGUF", "Tiny-Q8_0.gguf": tiny.read_bytes()[:-5000]}, served))
    with pytest.raises(InputError, match=message):
        local.fetch(name, server.url)
    assert not local.status().is_ready


def test_commands_use_a_fetched_model_by_default_and_say_so(tiny, tmp_path, models, engine_of):
    index, own = engine_of({"魏源": "魏源编写了海国图志。"}).index.name, tmp_path / "own.gguf"
    own.write_bytes(tiny.read_bytes())

    def run(*arguments):
        return CliRunner().invoke(app, arguments)

    def method(*more):
        result = run("answer", EXAMPLE, "--index", index, "--json", *more)
        return json.loads(result.stdout)["method"], result.stderr

    assert method() == ("best", "")
    assert "model fetch" in str(run("answer", EXAMPLE, "--index", index, "--reader", "local").exception)
    assert "own is ready" in run("model", "fetch", str(own)).stdout
    assert json.loads(run("model", "status", "--json").stdout)["ready"]
    assert method()[0] == "best+local" and "Reading with own" in method()[1]
    assert (method("--reader", "none"), method("--method", "bm25")) == (("best", ""), ("bm25", ""))
    moved = own.rename(tmp_path / "moved.gguf")
    assert method()[0] == "best" and "is gone" in method()[1]
    assert method("--llm-model", str(moved))[0] == "best+local"
    run("model", "remove")
    assert method() == ("best", "") and moved.exists() and not list(models.iterdir())
