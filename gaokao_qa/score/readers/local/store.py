"""The models on this machine: fetching them, converting them, and which one is used by default."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Literal

import filelock
import orjson
from xxhash import xxh3_64_hexdigest

from gaokao_qa.common import network
from gaokao_qa.common.files import written_whole
from gaokao_qa.common.transfer import Transfer, check_space, file_client, writing_to
from gaokao_qa.errors import InputError, how_to_install
from gaokao_qa.score.readers import DEFAULT_FILE, Cancelled, models_folder
from gaokao_qa.score.readers.local import hub
from gaokao_qa.score.readers.local.runtimes import GRAPH_FILE, gpu

DEFAULT_MODEL = "Qwen/Qwen3-4B-GGUF:Q4_K_M"
_INSTALL = how_to_install("local")
_EXTRA = ("gguf", "tokenizers", "xllamacpp")
_CONVERSION = 1  # raised whenever a converted model would come out differently
_COMPLETE = "complete.json"

Stage = Literal["download", "convert"]
Progress = Callable[[Stage, int, int], object]  # the stage, how much of it is done, and of how much


@dataclass(frozen=True)
class Status:
    """Whether the `local` extra is installed, and the default model's name and place, if one was fetched."""

    is_installed: bool
    model: str | None = None
    path: Path | None = None

    @property
    def is_ready(self) -> bool:
        """Whether commands use the model by default."""
        return not self.problem

    @property
    def problem(self) -> str | None:
        """Why they do not, and what to do about it."""
        if not self.is_installed:
            return f"the local reader is not installed; {_INSTALL}"
        if not self.path:
            return "no model is here yet; run `gaokao-qa model fetch`"
        return None if self.path.exists() else f"the model {self.path} is gone; run `gaokao-qa model fetch` again"


def status() -> Status:
    """It is quick, and uses no network."""
    is_installed = all(map(find_spec, _EXTRA))
    with suppress(OSError, ValueError, LookupError, TypeError):
        chosen = orjson.loads((models_folder() / DEFAULT_FILE).read_bytes())
        return Status(is_installed, chosen["model"], models_folder() / chosen["path"])
    return Status(is_installed)


def fetch(
    model: str | Path = DEFAULT_MODEL,
    mirror: str | None = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Status:
    """Make a model ready, and the default. It is a hub's name, or a file or folder, which stays where it is.

    Setting `cancel` raises Cancelled. A download that is cancelled or broken resumes the next time.
    """

    def told(stage: Stage, done: int, total: int) -> None:
        if cancel and cancel.is_set():
            raise Cancelled
        if progress:
            progress(stage, done, total)

    path = locate(model, mirror, told)
    converted(path, told)
    is_fetched = path.is_relative_to(models_folder())
    place = path.relative_to(models_folder()) if is_fetched else path
    with written_whole(models_folder() / DEFAULT_FILE) as file:
        file.write(orjson.dumps({"model": str(model) if is_fetched else name_of(path), "path": str(place)}))
    return status()


def remove() -> None:
    """Delete every fetched and converted model. The user's own files and fitted mixes stay."""
    (models_folder() / DEFAULT_FILE).unlink(missing_ok=True)
    for name in ("fetched", "converted"):
        with suppress(FileNotFoundError):
            shutil.rmtree(models_folder() / name)


def name_of(path: Path) -> str:
    """What a model is called: its file's name, or its repository's."""
    is_in_hub_cache = path.parent.name == "snapshots"
    return (path.parent.parent if is_in_hub_cache else path).name.removesuffix(".gguf").split("--")[-1]


def fingerprint(path: Path) -> str:
    """It changes when the model's files do."""
    files = sorted(path.glob("model*.safetensors")) if path.is_dir() else [path]
    states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return xxh3_64_hexdigest(ascii([_CONVERSION, states]).encode())


def locate(model: str | Path, mirror: str | None, progress: Progress) -> Path:
    """A model's file or folder. One that is named as on a hub is downloaded, if it is not here yet."""
    if missing := [module for module in _EXTRA if not find_spec(module)]:
        advice = "还没有安装本地模型所需的组件，请联系安装本软件的人。"
        raise InputError(f"the local reader needs {', '.join(missing)}; {_INSTALL}", "missing_extra", advice=advice)
    if (path := Path(os.path.abspath(os.path.expanduser(model)))).exists():
        return _checked(path)
    if not (name := hub.HubName.of(str(model))):
        raise InputError(f"{model}: no such file or folder, and not a name such as {DEFAULT_MODEL}", "no_model")
    folder = models_folder() / "fetched" / "--".join(filter(None, [name.owner, name.part, name.repository]))
    with suppress(OSError, ValueError):
        if all((folder / file).exists() for file in orjson.loads((folder / _COMPLETE).read_bytes())):
            return _checked(next(folder.glob("*.gguf"), folder))
    with writing_to(folder):
        files = _download(name, mirror, folder, progress)
        (folder / _COMPLETE).write_bytes(orjson.dumps([file.name for file in files]))
    return _checked(next(folder.glob("*.gguf"), folder))


def _checked(path: Path) -> Path:
    if path.is_dir():
        is_model = (path / "config.json").exists() and any(path.glob("model*.safetensors"))
    else:
        with open(path, "rb") as file:
            is_model = file.read(4) == b"GGUF"
    if not is_model:
        raise InputError(f"{path}: not a GGUF file, nor a folder with config.json and model.safetensors", "no_model")
    return path


def _download(name: hub.HubName, mirror: str | None, folder: Path, progress: Progress) -> list[Path]:
    """With no mirror named, ModelScope stands in where Hugging Face cannot be reached, as in mainland China."""
    mirror = mirror or os.environ.get("HF_ENDPOINT")
    problems = []
    for site in [mirror] if mirror else ["huggingface", "modelscope"]:
        url = network.parse_url(hub.SITES.get(site, site))
        with file_client(url, 1) as client:
            try:
                files = hub.files_of(client, url, name)
            except network.RequestError as error:
                problems.append(f"{url.host}: {error}")
                if error.status is None:
                    continue
                break
            transfers = [Transfer(client, file, folder) for file in files]
            check_space(folder, sum(transfer.missing() for transfer in transfers), "the model")
            return _transfer_all(transfers, sum(file.size or 0 for file in files), progress)
    problem = f"{name}: {'; '.join(problems)}; check the name, or try --mirror {' or '.join(hub.SITES)}"
    raise InputError(problem, "fetch_failed", advice="模型下载失败。请检查网络后重试，已下载的部分会保留。")


def _transfer_all(transfers: list[Transfer], total: int, progress: Progress) -> list[Path]:
    done = 0

    def count(gained: int) -> None:
        nonlocal done
        done += gained
        progress("download", done, total)

    return [transfer.run(count) for transfer in transfers]


def converted(path: Path, progress: Progress) -> Path | None:
    """The folder of the model's copy for ONNX Runtime, made if need be. None if llama.cpp is to run the model."""
    folder = models_folder() / "converted" / fingerprint(path)
    if find_spec("onnxruntime") and (path.is_dir() or not gpu()):
        if not folder.exists():
            _convert(path, folder, progress)
        if (folder / GRAPH_FILE).exists():
            return folder
    if path.is_dir():
        raise InputError(f"{path}: this model cannot be run from safetensors; use a GGUF file of it", "no_model")
    return None


def _convert(path: Path, folder: Path, progress: Progress) -> None:
    from gaokao_qa.score.readers.local.convert import convert

    draft = folder.with_suffix(".part")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder.with_suffix(".lock")):
        if folder.exists():  # another process has just made it
            return
        try:
            draft.mkdir(exist_ok=True)
            convert(path, draft, lambda done, total: progress("convert", done, total))
            draft.rename(folder)
        except (ValueError, LookupError, TypeError, NotImplementedError, FileNotFoundError) as error:
            raise InputError(f"{path}: damaged or incomplete ({error}); download it again", "no_model") from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
