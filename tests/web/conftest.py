"""A real server on a small index, whose answers are dictated so that no test depends on the ranker's weights."""

from contextlib import ExitStack

import pytest
from web_samples import PAGES, QUESTION, Dictated
from workbench import serving

from gaokao_qa.engine import Engine
from gaokao_qa.questions.formats.document import Document
from gaokao_qa.questions.formats.printed import ocr
from gaokao_qa.web import create_app
from index_build.builder import build


@pytest.fixture(scope="session")
def small_engine(tmp_path_factory):
    build([], folder := tmp_path_factory.mktemp("web") / "index", starter=False, pages=PAGES)
    return Engine.open(folder)


@pytest.fixture(scope="session")
def start(small_engine):
    """Starts a server and gives a client for it."""
    with ExitStack() as stack:
        yield lambda reader=None, hosts=(): stack.enter_context(serving(create_app(small_engine, reader, hosts)))


@pytest.fixture(scope="session")
def client(start):
    return start(Dictated(), ["School.Example"])


@pytest.fixture(scope="session")
def plain_client(start):
    """With no reader, so the engine's own answers."""
    return start()


@pytest.fixture
def misread(monkeypatch):
    """The text that is recognised in any photo."""
    text = QUESTION.replace("郡县", "那县")
    monkeypatch.setattr(ocr, "photo_document", lambda *_: Document(text.split("\n"), recognised=True))
    return text
