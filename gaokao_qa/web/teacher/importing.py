"""Importing a file after a preview, and merging the duplicates that the bank already has."""

from math import ceil
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile

from gaokao_qa.bank.classify import filed
from gaokao_qa.bank.duplicates import copy_groups
from gaokao_qa.common.files import MAX_FILE_BYTES
from gaokao_qa.errors import InputError
from gaokao_qa.questions import parse_questions
from gaokao_qa.web.teacher.desk import AtDesk
from gaokao_qa.web.teacher.forms import PAGE_SIZE, Back, Ticked, Typed, content_of
from gaokao_qa.web.teacher.previews import Preview, Recognised
from gaokao_qa.web.teacher.replies import go_to, page
from gaokao_qa.web.uploads import printed_document

router = APIRouter(prefix="/bank")
Page = Annotated[int, Query(alias="page", ge=1)]
_SHOWN = 100  # of each kind, in a preview


@router.get("/import")
def import_form(request: Request) -> Response:
    """Asks for a file or pasted text."""
    return page(request, "import.html", recognised=None, megabytes=MAX_FILE_BYTES >> 20)


@router.post("/import")
def read(
    request: Request, desk: AtDesk, file: UploadFile | None = None, text: Typed = "", name: Typed = "粘贴的题目"
) -> Response:
    """Read it. Nothing is stored yet."""
    name, data = (file.filename, content_of(file)) if file and file.filename else (name, text.encode())
    if not data.strip():
        raise InputError("nothing was sent", "empty", advice="没有收到内容。请选择文件，或粘贴题目。")
    if (document := printed_document(data, name)) and document.recognised and document.text:
        token = desk.previews.add(Recognised(name, document.text))
    else:
        reading = parse_questions(document or data, name, need_options=False)
        token = desk.previews.add(Preview(name, reading, desk.finder.preview(reading.questions)))
    return go_to(request, f"teacher/bank/import/{token}")


@router.get("/import/{token}")
def preview(request: Request, desk: AtDesk, token: str) -> Response:
    """What was read, what was not, and what the bank already has."""
    if isinstance(held := desk.previews.get(token), Recognised):
        return page(request, "import.html", recognised=held)
    new, copies = [it for it in held.incoming if not it.like], [it for it in held.incoming if it.is_copy]
    alike = [(at, it) for at, it in enumerate(held.incoming) if it.like and not it.is_copy]
    kinds = {"new": new, "copies": copies, "alike": alike}
    return page(request, "preview.html", preview=held, unread=held.reading.unread, shown=_SHOWN, **kinds)


@router.post("/import/{token}")
def import_(
    request: Request,
    desk: AtDesk,
    token: str,
    skip: Annotated[set[int], Form(default_factory=set)],
    keep_copies: Ticked = False,
    classify: Ticked = False,
) -> Response:
    """Add the questions, all or none. Copies are looked for again, since the bank may have changed."""
    with desk.previews.importing:
        if isinstance(held := desk.previews.get(token), Recognised):
            return go_to(request, f"teacher/bank/import/{token}")
        incoming = enumerate(desk.finder.preview(held.reading.questions))
        wanted = [it.question for at, it in incoming if at not in skip and (keep_copies or not it.is_copy)]
        if not wanted:
            raise InputError("there is nothing new to import", "nothing_new", advice="没有要导入的题：题库里都有了。")
        change, _ = desk.bank.add(filed(wanted) if classify else wanted, held.name)
        desk.previews.drop(token)
    return go_to(request, "teacher/bank", f"已导入 {change.questions} 道题。", change.id)


@router.get("/duplicates")
def duplicates(request: Request, desk: AtDesk, number: Page = 1) -> Response:
    """Pairs side by side, those whose keys differ first."""
    questions, pairs = desk.finder.duplicates()
    copies = sum(len(group) - 1 for group in copy_groups(questions, pairs))
    alike = sorted((it for it in pairs if not it.is_variant), key=lambda it: (not it.keys_differ, -it.score))
    pages = max(ceil(len(alike) / PAGE_SIZE), 1)
    number = min(number, pages)
    on_page = alike[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    shown = [(questions[it.first], questions[it.second], it) for it in on_page]
    return page(request, "duplicates.html", pairs=shown, total=len(alike), copies=copies, number=number, pages=pages)


@router.post("/merge")
def merge(
    request: Request, desk: AtDesk, pair: Annotated[str, Form(pattern=r"^\d+ \d+$")], back: Back = ""
) -> Response:
    """Keep the first of two questions."""
    kept, other = map(int, pair.split())
    change = desk.bank.merge([[kept, other]])
    return go_to(request, back, f"已保留题 {kept}，题 {other} 移到了回收站。", change.id)


@router.post("/merge-copies")
def merge_copies(request: Request, desk: AtDesk) -> Response:
    """Keep the oldest of each set of exact copies."""
    questions, pairs = desk.finder.duplicates()
    groups = [[int(questions[at].id) for at in group] for group in copy_groups(questions, pairs)]
    notice = f"已去掉 {sum(len(group) - 1 for group in groups)} 道完全相同的题。"
    return go_to(request, "teacher/bank/duplicates", notice, desk.bank.merge(groups).id)
