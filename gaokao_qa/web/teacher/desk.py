"""What the teacher's pages work on."""

from typing import Annotated

from fastapi import Depends, Request

from gaokao_qa.bank import Bank, Finder
from gaokao_qa.bank.papers import Papers
from gaokao_qa.exam.exams import Exams
from gaokao_qa.store import Access, Database
from gaokao_qa.web.service import Service
from gaokao_qa.web.students.door import Door
from gaokao_qa.web.teacher.fetching import Fetching
from gaokao_qa.web.teacher.gate import Guesses
from gaokao_qa.web.teacher.library import Library
from gaokao_qa.web.teacher.previews import Previews


class Desk:
    """One for a server, shared by its threads."""

    def __init__(self, database: Database, public: Service, link_token: str, door: Door) -> None:
        self.database, self.public, self.link_token = database, public, link_token
        self.access, self.guesses = Access(database), Guesses()
        self.bank, self.exams, self.door = Bank(database), Exams(database), door
        self.finder, self.papers = Finder(self.bank, public.engine.index), Papers(self.bank)
        self.previews, self.library, self.fetching = Previews(), Library(database, public), Fetching(public)

    def service(self) -> Service:
        """The engine and the reader, with her notes."""
        return self.library.service()

    def close(self) -> None:
        """Stop any work in the background."""
        self.door.stop()
        self.fetching.cancel()


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]
