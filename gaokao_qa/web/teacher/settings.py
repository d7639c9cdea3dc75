"""Backing up and restoring."""

from datetime import datetime

from fastapi import APIRouter, Request, Response, UploadFile

from gaokao_qa import store
from gaokao_qa.store.access import SHORTEST_PASSWORD
from gaokao_qa.web.rendering import download
from gaokao_qa.web.teacher.desk import AtDesk
from gaokao_qa.web.teacher.replies import go_to, page

router = APIRouter(prefix="/settings")


@router.get("")
def settings(request: Request, desk: AtDesk) -> Response:
    """Also the forms for the password."""
    return page(request, "settings.html", place=desk.database.name, shortest=SHORTEST_PASSWORD)


@router.get("/backup")
def back_up(desk: AtDesk) -> Response:
    """Everything but the password, as one file."""
    return download(store.back_up(desk.database), f"题库备份-{datetime.now():%Y-%m-%d-%H%M}.sqlite")


@router.post("/restore")
def restore(request: Request, desk: AtDesk, file: UploadFile) -> Response:
    """Replace everything by a backup."""
    before = store.restore(desk.database, file.file.read(), file.filename or "the backup")
    return go_to(request, "teacher/bank", f"已从备份恢复。原来的内容另存在 {before}")
