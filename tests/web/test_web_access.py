"""Whatever is stored is the teacher's alone."""

import re
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from workbench import PASSWORD

from gaokao_qa.store import access, back_up
from gaokao_qa.web.service import SESSION_COOKIE
from gaokao_qa.web.teacher import ROUTERS
from gaokao_qa.web.teacher.gate import OPEN_PATHS, Guesses

PRIVATE = [
    (method, "/teacher" + re.sub(r"{.*?}", "1", route.path))
    for router in ROUTERS
    for route in router.routes
    for method in route.methods
    if "teacher" + route.path not in OPEN_PATHS
]


def set_up(client, token, password=PASSWORD, again=None):
    return client.post("/teacher/setup", data={"token": token, "password": password, "again": again or password})


def is_in(client):
    return "login" not in client.get("/teacher/", follow_redirects=False).headers["location"]


@pytest.mark.parametrize("headers", [{}, {"Cookie": f"{SESSION_COOKIE}=guess"}, {"X-Forwarded-For": "127.0.0.1"}])
def test_a_stranger_gets_nothing_from_any_route(teacher, stranger, headers):
    assert ("POST", "/teacher/logout") in PRIVATE
    for method, path in PRIVATE:
        response = stranger.request(method, path, headers=headers)
        assert response.status_code == (303 if method == "GET" else 401), path
        assert method != "GET" or ("teacher/login" in response.headers["location"] and not response.content)


def test_no_change_is_made_without_the_csrf_token_or_from_another_site(teacher):
    token = teacher.headers.pop("X-CSRF-Token")
    for method, path in PRIVATE:
        if method != "GET":
            assert "页面已过期" in teacher.request(method, path, data={"csrf": "0" * 64}).text, path
    foreign = teacher.post("/teacher/logout", data={"csrf": token}, headers={"Origin": "http://127.0.0.1:1"})
    assert foreign.status_code == 403 and is_in(teacher)
    secret = teacher.cookies[SESSION_COOKIE]
    teacher.post("/teacher/logout", data={"csrf": token})
    teacher.cookies.set(SESSION_COOKIE, secret)
    assert not is_in(teacher)


def test_the_link_sets_the_password_once(site, stranger, desk):
    token = site.state.workbench.link_token
    assert token not in stranger.get("/teacher/login").text
    assert stranger.post("/teacher/login", data={"password": ""}).status_code == 403
    assert [set_up(stranger, wrong).status_code for wrong in ("", "猜")] == [403, 403]
    assert "至少" in set_up(stranger, token, "short").text
    assert "不一样" in set_up(stranger, token, again="something else").text
    assert {"HttpOnly", "SameSite=lax"} <= {*set_up(stranger, token).headers.get_list("set-cookie")[-1].split("; ")}
    assert is_in(stranger)
    assert [set_up(stranger, it, "another password").status_code for it in (token, "")] == [403, 403]
    assert desk.access.is_password(PASSWORD.replace("2027", "２０２７"))
    assert b"argon2" not in back_up(desk.database)


def test_guesses_are_limited_even_with_forged_addresses(teacher, stranger):
    def guess(password, address):
        return stranger.post("/teacher/login", data={"password": password}, headers={"X-Forwarded-For": address})

    assert {guess("wrong", "192.0.2.0").status_code for _ in range(Guesses.FROM_ONE)} == {403}
    assert guess(PASSWORD, "192.0.2.0").status_code == 429
    assert guess(PASSWORD, "192.0.2.1").status_code == 303
    statuses = [guess("wrong", f"192.0.2.{last}").status_code for last in range(2, 60)]
    assert statuses.count(403) == Guesses.FROM_ALL - Guesses.FROM_ONE
    assert is_in(teacher)


@pytest.mark.parametrize(("then", "reached"), [("teacher/bank?q=1", "/teacher/bank?q=1"), ("//a.example", "/teacher/")])
def test_login_leads_only_into_the_workbench(teacher, stranger, then, reached):
    origin = {"Origin": f"https://{stranger.base_url.netloc.decode()}"}
    response = stranger.post("/teacher/login", data={"password": PASSWORD, "then": then}, headers=origin)
    assert response.next_request.url == stranger.base_url.join(reached)
    assert "Secure" in response.headers["set-cookie"]


def test_a_new_password_or_two_weeks_end_a_session(teacher, stranger, monkeypatch):
    stranger.post("/teacher/login", data={"password": PASSWORD})
    new = {"password": "a new password", "again": "a new password"}
    assert teacher.post("/teacher/password", data=new | {"old": "wrong"}).status_code == 403 and is_in(stranger)
    teacher.post("/teacher/password", data=new | {"old": PASSWORD})
    assert is_in(teacher) and not is_in(stranger)
    later = time.time() + access.SESSION_SECONDS + 1
    monkeypatch.setattr(access, "time", SimpleNamespace(time=lambda: later))
    assert not is_in(teacher)


def test_a_stranger_cannot_send_a_large_body(stranger):
    assert stranger.post("/teacher/login", data={"password": "x" * 5000}).status_code == 413


def test_a_stranger_is_not_told_where_a_damaged_database_is(stranger, desk, site_database):
    desk.database.close()
    site_database.write_bytes(b"damaged " * 1000)
    response = stranger.get("/teacher/login")
    assert response.status_code == 503 and "已损坏" in response.text
    assert site_database.name not in response.text


def test_the_terminal_resets_a_forgotten_password(teacher, desk, site_database):
    command = [sys.executable, "-m", "gaokao_qa", "serve", "--port", "0", "--database", site_database]
    with subprocess.Popen([*command, "--reset-password"], stderr=subprocess.PIPE, encoding="utf-8") as server:
        lines = [server.stderr.readline() for _ in range(2)]
        server.kill()
    assert "/teacher/setup?token=" in lines[1]
    assert not desk.access.has_password() and not is_in(teacher)


def test_the_answering_page_needs_no_database(starter):
    script = (
        "import sys; from gaokao_qa import Engine, web; app = web.create_app(Engine.open('starter'))\n"
        "assert not {'sqlalchemy', 'gaokao_qa.bank'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
