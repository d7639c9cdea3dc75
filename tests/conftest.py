import os
from pathlib import Path

import httpx
import pytest
from argon2 import PasswordHasher, profiles
from dumps import dump_xml
from hypothesis import settings
from postgres import new_database, postgres_server
from workbench import log_in, serving

from gaokao_qa import Engine
from gaokao_qa.store import Database, access
from gaokao_qa.web import create_app
from index_build.builder import build

_HUB_CACHE = Path.home() / ".cache" / "huggingface"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that skips for want of an install")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped((yield), collector.config)


def _failed_if_skipped(report, config):
    """The data sets and the git history cannot be installed, so the tests that need them may still skip."""
    if config.getoption("--no-skips") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if "GAOKAO_QA_DATA" not in reason and "not a git checkout" not in reason:
            report.outcome, report.longrepr = "failed", f"--no-skips: {reason}"
    return report


@pytest.fixture(autouse=True, scope="session")
def _own_folders(tmp_path_factory):
    """No test reads or writes the user's cache, default index or fetched model."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(home / name))
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(_HUB_CACHE)))
        patch.setenv("GAOKAO_QA_MODELS", str(home / "models"))
        patch.delenv("GAOKAO_QA_INDEX", raising=False)
        patch.delenv("GAOKAO_QA_DATABASE", raising=False)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not (folder := os.environ.get("GAOKAO_QA_DATA")):
        pytest.skip("GAOKAO_QA_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def engine_of(tmp_path_factory):
    """Makes an engine on a dump of these titles and their wikitext, without the starter."""

    def make(pages):
        folder = tmp_path_factory.mktemp("corpus")
        (folder / "dump.xml").write_text(dump_xml(pages), "utf-8")
        build([folder / "dump.xml"], folder / "index", starter=False)
        return Engine.open(folder / "index")

    return make


@pytest.fixture(scope="session")
def starter(_own_folders):
    return Engine.open("starter")


@pytest.fixture(scope="session")
def postgres():
    """The URL of a PostgreSQL server of the tests' own."""
    with postgres_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'bank.sqlite'}"
    return new_database(request.getfixturevalue("postgres"))


@pytest.fixture
def database(database_url):
    with Database(database_url) as opened:
        yield opened


@pytest.fixture
def site_database(request, tmp_path):
    """A SQLite file, unless a test is given "postgresql" as an indirect parameter."""
    if getattr(request, "param", None) == "postgresql":
        return new_database(request.getfixturevalue("postgres"))
    return tmp_path / "site.sqlite"


@pytest.fixture
def site(starter, site_database, monkeypatch):
    """The whole application, with an empty bank and no password yet."""
    monkeypatch.setattr(access, "HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))
    app = create_app(starter, database=site_database)
    app.state.workbench.students_at = ("127.0.0.1", 0)
    yield app
    app.state.workbench.close()


@pytest.fixture
def desk(site):
    return site.state.workbench.desk


@pytest.fixture
def stranger(site):
    """A client of a real server, with no cookie."""
    with serving(site) as client:
        yield client


@pytest.fixture
def teacher(site, stranger):
    """A client of the same server that is logged in, and follows redirects."""
    with httpx.Client(base_url=stranger.base_url, trust_env=False, timeout=60, follow_redirects=True) as client:
        yield log_in(client, site.state.workbench.link_token)
