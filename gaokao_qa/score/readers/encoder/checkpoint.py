"""Finds the pretrained model, in a local folder or on the Hugging Face hub, and reads it."""

import os
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from gaokao_qa.errors import InputError
from gaokao_qa.score.readers.encoder.inputs import Vocabulary

MODEL = "google-bert/bert-base-chinese"
_FILES = ("vocab.txt", "model.safetensors")


def read_checkpoint(folder: str | Path | None = None) -> tuple[Vocabulary, dict[str, Tensor]]:
    """From `folder`, else the one that GAOKAO_QA_ENCODER names, else the hub. Old tensor names become current ones."""
    folder = folder or os.environ.get("GAOKAO_QA_ENCODER")
    vocabulary, weights = (Path(folder, name) if folder else _download(name) for name in _FILES)
    try:
        return Vocabulary(vocabulary), {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor.float()
            for name, tensor in load_file(weights).items()
        }
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(f"{weights.parent}: cannot read {' and '.join(_FILES)} of {MODEL}: {error}") from None


def _download(name: str) -> Path:
    try:
        return Path(hf_hub_download(MODEL, name))
    except Exception as error:  # the client's errors share no base class
        raise InputError(
            f"cannot download {MODEL} ({type(error).__name__}). Set HF_ENDPOINT to a mirror, "
            f"or GAOKAO_QA_ENCODER to a folder with its {' and '.join(_FILES)}"
        ) from error
