"""The page in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from web_samples import PAPER, QUESTION, SENTENCE

from gaokao_qa.questions import read_questions

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, client):
    """Fails the test on a script error, a breach of the content policy or a request to anywhere else."""
    faults, home = [], str(client.base_url)
    with browser.new_context(base_url=home) as context:
        context.route(lambda url: not url.startswith(home), lambda it: (faults.append(it.request.url), it.abort()))
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto("/")
        yield page
    assert not faults


def tab_to(page, selector):
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(f"{selector}:focus").count():
            return
    pytest.fail(f"Tab does not reach {selector}")


def test_a_paper_is_checked_by_keyboard_alone(page):
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.insert_text(PAPER)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".card:visible")).to_have_count(3)
    tab_to(page, "[name=show]")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".card:visible h3")).to_have_text(["第 2 题"])
    tab_to(page, ".evidence .supports a")
    page.keyboard.press("Enter")
    expect(page.locator("dialog[open] mark")).to_have_text(SENTENCE)
    page.keyboard.press("Escape")
    expect(page.locator(".evidence a:focus")).to_have_text("《郡县制》")


def test_an_uploaded_file_is_answered_and_exported(page, tmp_path):
    (path := tmp_path / "期中.txt").write_bytes(PAPER.encode("gb18030"))
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="上传文件").click()
    chooser.value.set_files(path)
    with page.expect_download() as download:
        page.get_by_role("button", name="Excel").click()
    assert download.value.suggested_filename == "期中-作答.xlsx"
    assert [question.answer for question in read_questions(download.value.path())] == list("BAC")
    page.select_option("#method", "bm25")
    expect(page.locator("#results")).to_contain_text("方法：bm25")


def test_a_phone_shows_the_answer_without_scrolling_sideways(page):
    page.set_viewport_size({"width": 320, "height": 568})
    page.fill("#text", "W" * 80 + QUESTION)
    page.get_by_role("button", name="作答").click()
    expect(page.locator(".choice")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_example_and_search(page):
    page.get_by_role("button", name="示例").click()
    expect(page.locator(".card .key")).to_have_count(2)
    page.get_by_role("searchbox").fill("诸侯世袭")
    page.keyboard.press("Enter")
    page.locator("dialog").get_by_role("link", name="分封制").click()
    expect(page.locator("dialog h2")).to_have_text("分封制")


def test_the_api_docs_need_no_other_host(page):
    page.get_by_role("link", name="接口文档").click()
    expect(page.get_by_text("/v1/chat/completions").first).to_be_visible()
