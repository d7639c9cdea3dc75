"""Fetching the local model in the background, for the page to watch."""

from threading import Event, Lock, Thread

from gaokao_qa.errors import InputError
from gaokao_qa.score.readers import Cancelled, local
from gaokao_qa.web.service import Service


class Fetching:
    """One fetch at a time. When it ends, the server's answers use the model."""

    def __init__(self, service: Service) -> None:
        self._service, self._cancel, self._starting = service, Event(), Lock()
        self._thread: Thread | None = None
        self.progress: tuple[str, int, int] = ("download", 0, 0)  # the stage, how much is done, and of how much
        self.error: InputError | None = None

    @property
    def is_running(self) -> bool:
        """Whether a fetch is under way."""
        return bool(self._thread and self._thread.is_alive())

    def start(self, mirror: str | None) -> None:
        """Begin, or go on from where the last one stopped."""
        with self._starting:
            if not self.is_running:
                self._cancel.clear()
                self.progress, self.error = ("download", 0, 0), None
                self._thread = Thread(target=self._fetch, args=[mirror], daemon=True)
                self._thread.start()

    def cancel(self) -> None:
        """Stop, keeping what has come so far."""
        self._cancel.set()

    def _fetch(self, mirror: str | None) -> None:
        try:
            local.fetch(local.DEFAULT_MODEL, mirror, self._note, self._cancel)
            self._service.reader = local.default_reader()
        except Cancelled:
            pass
        except (InputError, OSError) as error:
            advice = getattr(error, "advice", "") or "下载没有完成。请检查网络和磁盘空间，或换一个下载来源再试。"
            self.error = InputError(str(error), "not_fetched", advice=advice)

    def _note(self, stage: str, done: int, total: int) -> None:
        self.progress = (stage, done, total)
