import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_folders(tmp_path_factory):
    """No test reads or writes the user's cache or default index."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(home / name))
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(_HUB_CACHE)))
        patch.delenv("GAOKAO_QA_INDEX", raising=False)
        yield


_HUB_CACHE = Path.home() / ".cache" / "huggingface"


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not (folder := os.environ.get("GAOKAO_QA_DATA")):
        pytest.skip("GAOKAO_QA_DATA is not set")
    return Path(folder)
