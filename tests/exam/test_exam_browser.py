"""An exam from end to end in a real Chromium: the teacher at a desk, and a student on a phone."""

import os
import shutil
import time
from contextlib import ExitStack

import pytest
from exam_samples import ALIKE, QUESTIONS, RIGHT, SECRET, paper_of
from playwright.sync_api import expect, sync_playwright

from gaokao_qa.exam.records import Exam
from gaokao_qa.exam.sheet import Student

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
expect.set_options(timeout=30_000)
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
NAME = "<b>张三</b>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def new_page(browser):
    """Fails the test on a script error or a breach of the content policy, which forbids other hosts."""
    faults = []
    with ExitStack() as contexts:

        def new_page(**device):
            page = contexts.enter_context(browser.new_context(timezone_id="Asia/Shanghai", **device)).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda it: "Content Security Policy" in it.text and faults.append(it.text))
            page.on("dialog", lambda dialog: dialog.accept())
            return page

        yield new_page
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def check_fit(page, name):
    """With GAOKAO_QA_SCREENSHOTS set to a folder, also saves the screen there."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    if folder := os.environ.get("GAOKAO_QA_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def answer(page, answers):
    given = answers[page.locator(".stem").inner_text()[:2]]
    if page.locator(".choice").count():
        for text in ["正确"] if given == "对" else given:
            page.get_by_label(text).check()
    else:
        for box, text in zip(page.get_by_role("textbox").all(), given.split("；"), strict=True):
            box.fill(text)


def test_a_contest_from_publishing_to_practice(new_page, teacher, desk):
    desk.papers.add(paper_of(desk.bank, QUESTIONS))
    desk.bank.add(ALIKE)
    screen = new_page(base_url=str(teacher.base_url))
    screen.context.add_cookies(
        [{"name": n, "value": v, "url": str(teacher.base_url)} for n, v in teacher.cookies.items()]
    )
    screen.goto("/teacher/exams/new")
    check_fit(screen, "publish")
    screen.get_by_label("自由报名").check()
    press(screen, "发布")
    press(screen, "向学生开放")
    link = screen.locator(".joining a").get_attribute("href")
    assert desk.exams.get(1).exam.closes_at == pytest.approx(time.time() + 7200, abs=300)

    phone = new_page(**PHONE)
    phone.goto(link)
    phone.get_by_label("姓名").fill(NAME)
    check_fit(phone, "join")
    press(phone, "报名")
    expect(phone.locator(".who")).to_have_text(NAME)
    code = phone.locator(".keep b").inner_text()
    check_fit(phone, "ready")
    press(phone, "开始答题")
    answers = RIGHT | {"秦朝": ["分封制"]}
    for at in range(6):
        if at == 3:  # the server stops, and the page is closed with answers that it never got
            expect(phone.locator(".saved")).to_have_text("已保存")
            desk.door.stop()
        answer(phone, answers)
        check_fit(phone, f"question-{at}")
        press(phone, "下一题" if at < 5 else "去交卷")
    expect(phone.locator(".saved")).to_contain_text("网络断开")
    check_fit(phone, "card")
    phone.goto("about:blank")
    assert list(desk.exams.answered(1).values()) == [3]
    desk.door.set_open(True)
    phone.goto(link)
    expect(phone.locator(".saved")).to_have_text("已保存")

    other = new_page(**PHONE)
    other.goto(desk.door.address)
    other.get_by_label("考试码或个人码").fill(code.lower())
    press(other, "进入")
    press(other, "答题卡")
    expect(other.get_by_text("已答 6 / 6")).to_be_visible()
    press(other, "交卷")
    expect(other.locator(".state")).to_contain_text("已交卷")
    expect(screen.locator("#students h3")).to_contain_text("已交卷 1")
    check_fit(screen, "watching")

    press(screen, "结束考试")
    screen.get_by_role("link", name="待批").click()
    screen.get_by_role("link", name="去批阅").wait_for()
    screen.wait_for_load_state()
    check_fit(screen, "analysis")
    cells = screen.locator(".tabled td").all_text_contents()
    assert "100%" in cells and not [cell for cell in cells if cell.endswith(".0")]
    screen.get_by_role("link", name="去批阅").click()
    screen.get_by_label("得分").fill("1.5")
    check_fit(screen, "marking")
    press(screen, "保存得分")
    expect(screen.locator(".done")).to_contain_text("得分已保存")
    screen.get_by_role("link", name="个人码").click()
    expect(screen.locator(".own-code")).to_have_text(code)
    check_fit(screen, "codes")
    screen.get_by_role("link", name="考场").click()
    press(screen, "公布成绩")
    expect(screen.locator("#state")).to_have_text("已公布")

    phone.reload()
    expect(phone.locator(".score")).to_have_text("9.5 / 12 分")
    expect(phone.locator(".note").first).to_contain_text(SECRET)
    phone.get_by_text("练一练").first.click()
    phone.get_by_role("button", name="看答案").first.click()
    expect(phone.locator(".practice").first).to_contain_text("正确答案")
    check_fit(phone, "results")
    press(phone, "排行榜")
    expect(phone.locator("td").nth(1)).to_have_text(NAME)


def test_the_page_hands_in_at_the_servers_deadline_whatever_the_phones_clock_says(new_page, desk):
    exam = Exam("期中", "list", time.time(), time.time() + 600, shuffles=False)
    held = desk.exams.get(desk.exams.publish(exam, [paper_of(desk.bank, QUESTIONS)], [Student("1", "张三")]))
    desk.door.set_open(True)
    phone = new_page(**PHONE)
    phone.clock.set_system_time(time.time() + 86400)
    phone.goto(f"{desk.door.address}#{held.sittings[0].code}")
    press(phone, "开始答题")
    expect(phone.locator(".clock")).to_contain_text("09:")
    answer(phone, RIGHT)
    expect(phone.locator(".saved")).to_have_text("已保存")
    desk.exams.close(held.exam.id)
    phone.clock.fast_forward(15_000)
    expect(phone.locator(".state")).to_contain_text("已交卷")
    assert desk.exams.get(held.exam.id).analysis().students[0].score == 2
