"""Readers: models that revise an answer from the evidence that its method found."""

import os
from pathlib import Path

from gaokao_qa.common.files import data_folder

DEFAULT_FILE = "default.json"  # in the models' folder, naming the model that was last fetched


class Cancelled(Exception):
    """The caller asked for some long work to stop, and it has."""


def models_folder() -> Path:
    """Where fetched models and fitted mixes are kept."""
    return Path(os.environ.get("GAOKAO_QA_MODELS") or data_folder() / "models").expanduser()
