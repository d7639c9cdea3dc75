"""What answers are drawn from: the index, her notes, and the local model."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile

from gaokao_qa.errors import InputError, Refused
from gaokao_qa.index.layers import page_count
from gaokao_qa.plugins import name_of
from gaokao_qa.score.readers import local
from gaokao_qa.web.rendering import download
from gaokao_qa.web.teacher.desk import AtDesk
from gaokao_qa.web.teacher.forms import content_of
from gaokao_qa.web.teacher.replies import go_to, page

router = APIRouter(prefix="/sources")


@router.get("")
def sources(request: Request, desk: AtDesk) -> Response:
    """While a model is fetched, the page asks for this again and again."""
    layers = desk.public.engine.index.layers
    shared = [(source, page_count(layer, source.name)) for layer in layers for source in layer.sources]
    reader = desk.public.reader and name_of(desk.public.reader)
    model = {
        "status": local.status(),
        "reader": reader,
        "may_fetch": desk.public.takes_model,
        "fetching": desk.fetching,
    }
    return page(
        request, "sources.html", shared=shared, notes=desk.library.pages(), suffixes=desk.library.suffixes, **model
    )


@router.post("/notes")
def add_notes(request: Request, desk: AtDesk, files: list[UploadFile]) -> Response:
    """Keep notes, and search them from now on."""
    named = {file.filename or "": content_of(file) for file in files}
    if len(named) < len(files):
        raise InputError("two files have one name", "name_taken", advice="有两个文件同名，请先改名。")
    desk.library.add(named)
    return go_to(request, "teacher/sources", f"已加入 {len(named)} 份资料。")


@router.get("/notes")
def note(desk: AtDesk, name: str) -> Response:
    """A note as it was uploaded."""
    if (data := desk.library.notes.read(name.replace("\0", ""))) is None:
        raise Refused("no such notes", "not_found", status=404)
    return download(data, name)


@router.post("/notes/remove")
def remove_note(request: Request, desk: AtDesk, name: Annotated[str, Form()]) -> Response:
    """Delete a note."""
    desk.library.remove(name.replace("\0", ""))
    return go_to(request, "teacher/sources", f"已移除“{name}”。")


@router.post("/model")
def fetch_model(
    request: Request,
    desk: AtDesk,
    mirror: Annotated[Literal["", "modelscope", "hf-mirror", "huggingface"], Form()] = "",
) -> Response:
    """Start fetching the default model."""
    if not desk.public.takes_model:
        raise InputError(
            "the server was started with another --reader", "other_reader", advice="启动时已指定了别的模型。"
        )
    desk.fetching.start(mirror or None)
    return go_to(request, "teacher/sources")


@router.post("/model/cancel")
def cancel_fetch(request: Request, desk: AtDesk) -> Response:
    """Stop fetching it."""
    desk.fetching.cancel()
    return go_to(request, "teacher/sources", "已暂停。再次下载时会接着上次的进度。")
