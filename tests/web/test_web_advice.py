"""Errors carry codes, and the page has Chinese advice for each that it can meet."""

import ast
import pickle
from pathlib import Path
from string import Formatter

import pytest

import gaokao_qa
from gaokao_qa.errors import InputError, Refused
from gaokao_qa.export.advice import BY_CODE, GENERAL, advice
from gaokao_qa.questions import parse_questions

PACKAGE = Path(gaokao_qa.__file__).parent
MET_BY_THE_PAGE = ["questions/**/*.py", "web/**/*.py", "common/files.py", "engine.py", "exam/**/*.py"]


def without_advice(source):
    """The lines that make an error with no advice of its own and none by its code, or without the values for that."""
    for call in ast.walk(ast.parse(source)):
        maker = ast.unparse(call.func) if isinstance(call, ast.Call) else ""
        if maker == "HTTPException" or (maker == "InputError.at" and isinstance(call.args[2], ast.JoinedStr)):
            yield call.lineno
        elif maker in ("InputError", "Refused"):
            given = {keyword.arg: keyword.value for keyword in call.keywords}
            code = call.args[1] if len(call.args) > 1 else given.get("code")
            if code is None:
                yield call.lineno
            elif isinstance(code, ast.Constant) and "advice" not in given:
                text = BY_CODE.get(code.value, "{missing}")
                if not {name for _, name, _, _ in Formatter().parse(text) if name} <= given.keys():
                    yield call.lineno


@pytest.mark.parametrize("pattern", MET_BY_THE_PAGE)
def test_errors_that_the_page_can_meet_have_advice(pattern):
    paths = list(PACKAGE.glob(pattern))
    assert paths
    assert [f"{path.name}:{line}" for path in paths for line in without_advice(path.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "source", ['InputError("x")', 'InputError("x", "new")', 'InputError("x", "too_long")', 'HTTPException(400, "x")']
)
def test_an_error_without_advice_is_noticed(source):
    assert list(without_advice(source)) == [1]


def test_advice_follows_the_code_and_not_the_message():
    assert advice(InputError("a PDF:3: no stem")) == GENERAL
    assert advice(InputError("reworded", "no_stem")) == BY_CODE["no_stem"]
    assert advice(InputError("x", "new", advice="请{重试}。")) == "请{重试}。"


def test_an_error_survives_wrapping_and_pickling():
    error = pickle.loads(pickle.dumps(InputError.at("a.txt", 7, InputError("long", "too_long", limit=9))))
    assert (str(error), error.code, error.line) == ("a.txt:7: long", "too_long", 7)
    assert advice(error).startswith("第 7 行：超过了 9 字")
    assert pickle.loads(pickle.dumps(Refused("x", "no_page", status=404))).status == 404


def test_each_listed_error_keeps_its_line_and_code():
    with pytest.raises(InputError) as raised:
        parse_questions('{"stem": "秦"}\n' * 12)
    assert [(part.line, part.code) for part in raised.value.parts[-2:]] == [(10, "no_options"), (None, "more_errors")]


def test_http_errors_carry_the_code(client):
    responses = [client.post("/api/answer", content=b"%PDF"), client.get("/api/page?title=无此页"), client.get("/none")]
    found = [(response.status_code, response.json()["error"]["code"]) for response in responses]
    assert found == [(400, "pdf"), (404, "no_page"), (404, "not_found")]
    partly = client.post("/api/answer", json=[{"stem": "秦", "options": list("甲乙丙丁")}, {"stem": "秦"}])
    assert partly.json()["error_codes"] == ["no_options"]
