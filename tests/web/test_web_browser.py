"""The page in a real Chromium."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from web_samples import PAPER, PHOTO, QUESTION, SENTENCE, Stepped
from workbench import PASSWORD

from gaokao_qa.questions import read_questions

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def visiting(browser, client):
    """Fails the test on a script error, a breach of the content policy or a request to anywhere else."""
    faults, home = [], str(client.base_url)
    with browser.new_context(base_url=home) as context:
        context.route(lambda url: not url.startswith(home), lambda it: (faults.append(it.request.url), it.abort()))
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console",
            lambda message: (
                message.type == "error" and "status of 4" not in message.text and faults.append(message.text)
            ),
        )
        page.goto("/")
        yield page
    assert not faults


@pytest.fixture
def page(browser, client):
    with visiting(browser, client) as page:
        yield page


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
    expect(page.locator("#overview")).to_contain_text("1 题建议复核")
    expect(page.locator("#progress")).to_be_hidden()
    page.focus("#results")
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


def test_a_paper_outlasts_a_reload_the_title_and_the_example(page, tmp_path):
    page.fill("#text", PAPER)
    page.reload()
    page.get_by_role("button", name="作答").click()
    expect(page.locator(".card")).to_have_count(3)
    page.get_by_role("link", name="高考选择题助手").click()
    expect(page.locator(".card")).to_have_count(3)
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("button", name="示例").click()
    assert "替换" in asked.value.message
    expect(page.locator("#text")).to_have_value(PAPER)
    page.set_input_files("#file", {"name": "一题.txt", "mimeType": "text/plain", "buffer": QUESTION.encode("utf-16")})
    expect(page.locator(".card")).to_have_count(1)
    page.reload()
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator("#chosen")).to_contain_text("一题.txt")


def test_the_text_of_a_photo_is_offered_for_correction(page, client, misread):
    page.set_input_files("#file", {"name": "照片.jpg", "mimeType": "image/jpeg", "buffer": PHOTO})
    expect(page.locator("#text")).to_have_value(misread)
    expect(page.locator("#text")).to_be_focused()
    expect(page.locator("#results")).to_contain_text("由图片识别")
    assert len(client.post("/api/answer", content=PHOTO).json()["answers"]) == 1


def test_back_steps_through_the_panel_and_closes_it(page):
    page.get_by_role("searchbox").fill("郡守")
    page.keyboard.press("Enter")
    page.locator("dialog").get_by_role("link", name="郡县制").click()
    expect(page.locator("dialog .related a")).to_have_text(["分封制"])
    button, text = (
        page.get_by_role("button", name="关闭").bounding_box(),
        page.locator("dialog .reading").bounding_box(),
    )
    assert button["y"] + button["height"] <= text["y"]
    page.get_by_role("button", name="返回").click()
    expect(page.locator("dialog h2")).to_have_text("查找“郡守”")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    expect(page.locator("#text")).to_be_visible()


def test_a_phone_shows_remarks_wherever_it_is_scrolled_to(page):
    page.set_viewport_size({"width": 320, "height": 568})
    page.evaluate(
        """(text) => {
          const dataTransfer = new DataTransfer();
          for (const name of ["甲.txt", "乙.txt"]) dataTransfer.items.add(new File([text], name));
          document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        PAPER,
    )
    page.locator(".concept a").last.focus()
    expect(page.get_by_text("一次只能作答一个文件")).to_be_in_viewport()
    assert page.locator(".concept a").first.evaluate("link => link.tabIndex") == 0


def test_the_models_answers_follow_the_instant_ones_until_it_is_stopped(browser, start):
    with visiting(browser, start(model := Stepped())) as page:
        page.fill("#text", PAPER)
        page.get_by_role("button", name="作答").click()
        expect(page.locator("#progress")).to_contain_text("0 / 3")
        revised = page.locator(".card", has_text="26%")
        expect(page.locator(".card")).to_have_count(3)
        expect(revised).to_have_count(0)
        model.steps.release()
        expect(revised.locator("h3")).to_have_text(["第 1 题"])
        page.get_by_role("button", name="停止").click()
        expect(page.locator("#overview h2")).to_contain_text("模型复核了前 1 题")
        assert model.was_cancelled.wait(30)
        page.get_by_role("button", name="请模型写解析").first.click()
        expect(page.locator(".card").first).to_contain_text("这是模型写的解析")
        with page.expect_download() as download:
            page.get_by_role("button", name="网页").click()
        saved = download.value.path().read_text("utf-8")
        assert (saved.count(">26%<"), saved.count("这是模型写的解析"), model.seen) == (1, 1, {1})


@pytest.mark.parametrize("width", [1280, 340])
def test_from_the_first_password_to_a_downloaded_paper(browser, site, stranger, width):
    def click(name, role="button"):
        page.get_by_role(role, name=name).first.click()

    def shows(text):
        expect(page.locator("main")).to_contain_text(text)
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") == width

    with visiting(browser, stranger) as page:
        page.set_viewport_size({"width": width, "height": 700})
        page.goto(f"/teacher/setup?token={site.state.workbench.link_token}")
        page.fill("[name=password]", PASSWORD)
        page.fill("[name=again]", "something else")
        click("保存并进入")
        expect(page.get_by_text("两次输入的密码不一样")).to_be_in_viewport()
        page.fill("[name=again]", PASSWORD)
        click("保存并进入")
        click("导入第一份文件", "link")
        shows("或者粘贴题目")
        page.set_input_files("[name=file]", Path(__file__).parents[2] / "examples/bank.csv")
        shows("新题")
        click("确认导入")
        shows("已导入 25 道题")
        page.select_option("[name=subject]", "history")
        page.wait_for_url("**subject=history**")
        page.get_by_label("全选").check()
        click("加入试卷")
        shows("已在卷中")
        page.locator("[name=id]").first.check()
        click("删除")
        shows("回收站。")
        click("撤销")
        shows("已撤销，涉及 1 道题")
        click("查看（", "link")
        shows("下载 Word")
        page.locator("[data-sets]").first.fill("2")
        click("按教材")
        expect(page.locator("#paper .card").first).to_contain_text("商鞅")
        expect(page.locator("[name=points]").first).to_have_value("2")
        with page.expect_download() as download:
            click("试卷 B卷", "link")
        assert download.value.suggested_filename.endswith("（B卷）-试卷.docx")
