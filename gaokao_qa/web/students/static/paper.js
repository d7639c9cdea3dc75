// Writing the paper, a question at a time. An answer stays on the phone until the server has acknowledged it.
import { KINDS, ask, duration, fill, h, inputs, now, points, recall, remember, rich, say, show } from "./parts.js";

const TYPING_SECONDS = 1;
const RETRY_SECONDS = 2;
const QUIET_SECONDS = 15; // the longest silence, after which the teacher may have changed the deadline

// `done` is called once the server takes no more answers.
export function write(code, sitting, done) {
  const { questions } = sitting;
  const responses = questions.map((_, at) => ({ at, text: "", version: 0, seconds: 0 }));
  const unsent = recall(`unsent ${code}`) || {};
  for (const it of [...sitting.responses, ...Object.values(unsent)]) {
    if (it.version >= responses[it.at].version) responses[it.at] = it;
  }
  const untimed = new Set(); // questions whose time on the server is out of date
  let { deadline } = sitting;
  let at = recall(`at ${code}`) || 0; // -1 is the answer card
  let shownAt = performance.now();
  let due = Object.keys(unsent).length ? 0 : now() + QUIET_SECONDS;
  let isSending = false, isOffline = false, isHandingIn = false;
  const [clock, state, body, foot] = [h("b.clock"), h("span.saved"), h("fieldset"), h("footer")];
  const isAnswered = (it) => Boolean(it.text.trim());

  function countTime() {
    const passed = (performance.now() - shownAt) / 1000;
    shownAt = performance.now();
    if (at < 0 || document.hidden) return;
    responses[at].seconds += Math.min(passed, 2); // a longer gap means that the phone slept
    untimed.add(at);
  }

  function changed(typed) {
    const text = new TextDecoder().decode(new TextEncoder().encode(typed)); // half an emoji would be refused
    countTime();
    const version = Math.max(Math.round(now() * 1000), responses[at].version + 1);
    unsent[at] = responses[at] = { ...responses[at], text, version };
    remember(`unsent ${code}`, unsent);
    const isTyped = ["fill_in", "essay"].includes(questions[at].kind);
    due = Math.min(due, now() + (isTyped ? TYPING_SECONDS : 0));
    tick();
  }

  async function send() {
    const places = new Set([...Object.keys(unsent).map(Number), ...untimed]);
    const request = { responses: [...places].map((place) => ({ ...responses[place] })), hand_in: isHandingIn };
    [isSending, due] = [true, now() + QUIET_SECONDS];
    try {
      ({ deadline } = await ask("save", code, request));
      for (const sent of request.responses) {
        untimed.delete(sent.at);
        if (responses[sent.at].version === sent.version) delete unsent[sent.at];
      }
      remember(`unsent ${code}`, Object.keys(unsent).length ? unsent : null);
      if (request.hand_in) return finish();
      isOffline = false;
    } catch (error) {
      if (error.status === 409 || error.status === 401) return finish();
      [isOffline, due] = [true, now() + RETRY_SECONDS * (0.5 + Math.random())];
    }
    isSending = false;
  }

  function finish() {
    clearInterval(ticking);
    body.disabled = true;
    done();
  }

  // At the deadline it keeps asking, until the server either ends the exam or gives more time.
  function tick() {
    countTime();
    const left = deadline - now();
    due = Math.min(due, left > 0 ? deadline : now() + 1);
    if (now() >= due && !isSending) send();
    body.disabled = left <= 0 || isHandingIn;
    clock.textContent = left > 86400 ? `还有 ${Math.floor(left / 86400)} 天` : left > 0 ? duration(left) : "时间到";
    clock.classList.toggle("wrong", left < 60);
    const waiting = isHandingIn ? "正在交卷…" : Object.keys(unsent).length ? "正在保存…" : "已保存";
    state.textContent = isOffline ? "网络断开，恢复后自动保存" : waiting;
    state.classList.toggle("wrong", isOffline);
  }

  function handIn() {
    const blank = responses.filter((it) => !isAnswered(it)).length;
    if (!confirm(`${blank ? `还有 ${blank} 题没有作答。` : ""}交卷后不能再修改，确定交卷？`)) return;
    [isHandingIn, due] = [true, 0];
    if (isOffline) say("网络恢复后会自动交卷，请不要关闭本页。");
    tick();
  }

  function go(place) {
    countTime();
    at = place < questions.length ? place : -1;
    remember(`at ${code}`, at);
    const button = (name, text, to, disabled = false) => h(name, { onclick: () => go(to), disabled }, text);
    const progress = `${responses.filter(isAnswered).length} / ${questions.length}`;
    if (at < 0) {
      const cells = responses.map((it) => button(isAnswered(it) ? "button.primary" : "button", `${it.at + 1}`, it.at));
      const who = h("details", h("summary", `${sitting.name}：换手机要用的个人码`), h("b.code", code));
      fill(body, h("h1", "答题卡"), h("p.soft", `已答 ${progress} 题，点题号可以回去修改。`), h("div.grid", cells), who);
      fill(foot, button("button", "继续答题", Math.max(responses.findIndex((it) => !isAnswered(it)), 0)),
        h("button.primary", { onclick: handIn }, "交卷"));
    } else {
      const question = questions[at];
      const about = `　${KINDS[question.kind]}，${points(question.points)} 分`;
      fill(body, h("p.soft", h("b", `第 ${at + 1} 题`), ` / ${questions.length}${about}`),
        rich("div.stem", question.stem), inputs(question, responses[at].text, changed));
      fill(foot, button("button", "上一题", at - 1, at === 0), button("button", "答题卡", -1),
        button("button.primary", at + 1 < questions.length ? "下一题" : "去交卷", at + 1));
    }
    scrollTo(0, 0);
  }

  const ticking = setInterval(tick, 250);
  show(h("header", clock, state), h("section.card", body), foot);
  go(at);
  tick();
}
