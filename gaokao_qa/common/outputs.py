"""The one rule for the files that users ask for.

A command replaces a file only if that same command wrote it and nobody has changed it since, or if it is forced to.
It never replaces one of its inputs. What was written is remembered, as hashes, in the user's data folder.
"""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path

from gaokao_qa.common.files import data_folder, is_same_file, written_whole
from gaokao_qa.errors import InputError


@dataclass(frozen=True)
class Output:
    """A file, or a folder of files, that `command` is to write. Only their owner can read private ones."""

    path: Path
    command: str
    inputs: Sequence[str | Path | None] = ()
    force: bool = False
    is_private: bool = False

    @classmethod
    def of(cls, target: "str | Path | Output", command: str) -> "Output":
        """What a library function was given, as an output."""
        return target if isinstance(target, Output) else cls(Path(target), command)

    def check(self) -> "Output":
        """Refuse a file now, before the work is done, if `write` would."""
        self._check([self.path])
        self._check_writable(self.path.resolve().parent)
        return self

    def check_folder(self, names: Iterable[str]) -> list[Path]:
        """Refuse a folder if `write_folder` would. Returns its files that have these names or were written last time.

        A name may be a glob pattern.
        """
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path}: is not a folder")
        self._check_writable(self.path)
        earlier = (self.path / name for name in self._remembered())
        named = (path for name in names for path in self.path.glob(name))
        paths = sorted({*named, *filter(Path.exists, earlier)})
        self._check(paths)
        return paths

    def write(self, data: bytes) -> None:
        """Write the file, making its folder if need be."""
        self.check()
        self._commit({self.path: data}, [])

    def write_folder(self, files: Mapping[str, bytes], also_replacing: Iterable[str] = ()) -> None:
        """Write files that belong together, and remove the rest of the earlier set, so that the two never mix."""
        new = {self.path / name: data for name, data in files.items()}
        self._commit(new, [path for path in self.check_folder([*files, *also_replacing]) if path not in new])

    def _check_writable(self, folder: Path) -> None:
        nearest = next(filter(Path.exists, [folder, *folder.absolute().parents]), folder)
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"{self.path}: cannot be written, since {nearest} is not a folder that you can write in")

    def _check(self, paths: Iterable[Path]) -> None:
        remembered = self._remembered()
        for path in filter(Path.exists, paths):
            if any(is_same_file(path, Path(source)) for source in self.inputs if source):
                raise InputError(f"{path}: is also an input, so it is left alone; choose another output")
            if not path.is_file():
                raise InputError(f"{path}: is not a plain file; choose another name")
            if self.force or not path.stat().st_size:
                continue
            with open(path, "rb") as file:
                is_untouched = remembered.get(path.name) == file_digest(file, sha256).hexdigest()
            if not is_untouched:
                why = "has been changed since" if path.name in remembered else "exists, and there is no record that"
                raise InputError(
                    f"{path}: {why} `{self.command}` wrote it, so it is left alone; "
                    "choose another name, or pass --force to replace it"
                )

    def _commit(self, files: Mapping[Path, bytes], stale: Iterable[Path]) -> None:
        """No file is replaced until all are written."""
        try:
            with ExitStack() as drafts:
                for path, data in files.items():
                    draft = drafts.enter_context(written_whole(path, is_private=self.is_private))
                    draft.write(data)
                    draft.flush()
            for path in stale:
                path.unlink()
        except OSError as error:
            reason = f"cannot be written ({error.strerror}); is it open in another program?"
            raise InputError(f"{self.path}: {reason}") from None
        with suppress(OSError), written_whole(self._record) as file:  # without a record, the next run only asks
            file.write(json.dumps({path.name: sha256(data).hexdigest() for path, data in files.items()}).encode())

    @property
    def _record(self) -> Path:
        name = sha256(self.command.encode() + b"\0" + os.fsencode(self.path.resolve())).hexdigest()[:32]
        return data_folder() / "written" / name

    def _remembered(self) -> dict[str, str]:
        """The hash of each file that this command last wrote here, by its name."""
        try:
            return dict(json.loads(self._record.read_bytes()))
        except (OSError, ValueError):
            return {}
