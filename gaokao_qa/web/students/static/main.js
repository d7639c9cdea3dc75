// Entering an exam, waiting for it, and choosing the screen for the stage that the server reports.
import { write } from "./paper.js";
import { ask, h, now, points, recall, remember, say, show } from "./parts.js";
import { results } from "./results.js";

const EXAM_CODE_LENGTH = 6;
const RETRY_SECONDS = 4;
const LOOK_AGAIN_SECONDS = 15;
const asCode = (typed) => typed.normalize("NFKC").toUpperCase().replace(/[^0-9A-Z]/g, "");
const spaced = (code) => `${code.slice(0, 5)} ${code.slice(5)}`;
const DATE = { month: "long", day: "numeric", hour: "2-digit", minute: "2-digit", hour12: false };
const when = (seconds) => new Date(seconds * 1000).toLocaleString("zh-CN", DATE);
let timer;

function form(fields, button, act) {
  const submit = h("button.primary", button);
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    await act(...Array.from(event.target.querySelectorAll("input"), (it) => it.value)).catch((error) => say(error.message));
    submit.disabled = false;
  }
  const box = { autocomplete: "off", maxLength: 40, spellcheck: false, required: true };
  return h("form", { onsubmit }, fields.map(([label, own]) => h("label.field", label, h("input", { ...box, ...own }))), submit);
}

const codeForm = (label) => form([[label, { className: "code", autocapitalize: "characters" }]], "进入", (it) => enter(asCode(it)));

function facts(exam) {
  const size = exam.count && `共 ${exam.count} 题，满分 ${points(exam.full_marks)} 分`;
  const open = exam.entry !== "sheet" && `${when(exam.opens_at)} 至 ${when(exam.closes_at)}`;
  return [size, exam.minutes && `限时 ${points(exam.minutes)} 分钟`, open].map((it) => it && h("p.soft", it));
}

function welcome() {
  clearTimeout(timer);
  show(h("section.card", h("h1", "在线考试"), codeForm("考试码或个人码")));
}

async function enter(code) {
  if (code.length !== EXAM_CODE_LENGTH) return present(code, await ask("sitting", code));
  const own = recall(`joined ${code}`);
  const known = own && (await ask("sitting", own).catch((error) => (error.status === 401 ? null : Promise.reject(error))));
  if (known) return present(own, known, code);
  const exam = await ask("exam", code);
  const returning = h("details", h("summary", "已经报过名？用个人码继续"), codeForm("个人码"));
  const ways = exam.entry === "open" ? [joinForm(code), returning] : codeForm("老师发给你的个人码（10 位）");
  show(h("section.card", h("h1", exam.title), facts(exam), ways));
}

function joinForm(examCode) {
  const ticket = crypto.getRandomValues(new Uint32Array(5)).join("-");
  return form([["姓名"], ["学号（可不填）", { required: false }]], "报名", async (name, number) => {
    const { code } = await ask("join", examCode, { name, number, ticket });
    remember(`joined ${examCode}`, code);
    await enter(examCode);
  });
}

// Asks again until the server answers.
async function refresh(code, examCode) {
  clearTimeout(timer);
  try {
    await (examCode === undefined ? enter(code) : present(code, await ask("sitting", code), examCode));
  } catch (error) {
    if (error.status < 500) leave(examCode);
    else timer = setTimeout(refresh, RETRY_SECONDS * 1000, code, examCode);
    say(error.message);
  }
}

// On a shared phone, the next student must not find this one's paper.
function leave(examCode) {
  remember("code", null);
  remember(`joined ${examCode}`, null);
  welcome();
}

function present(code, sitting, examCode = "") {
  clearTimeout(timer);
  remember("code", examCode || code);
  document.title = sitting.title;
  if (sitting.stage === "writing") return write(code, sitting, () => refresh(code, examCode));
  const onclick = () => confirm(`退出后，要凭个人码 ${spaced(code)} 才能再进入。确定退出？`) && leave(examCode);
  const exit = h("button.link", { onclick }, "退出，或参加另一场考试");
  const heading = [h("h1", sitting.title), h("p.who", `${sitting.name} ${sitting.number}`)];
  if (sitting.stage === "results") return show(results(sitting, heading), exit);
  const unsent = Object.keys(recall(`unsent ${code}`) || {}).length;
  const start = () => form([], "开始答题", async () => present(code, await ask("start", code, {}), examCode));
  const stages = {
    waiting: () => h("p.state", "还没有开始，请在本页等候。"),
    ready: () => [h("p", "开始后由服务器计时，每次作答都会自动保存，时间到自动交卷。"), start()],
    absent: () => h("p.state", "考试已经结束，你没有参加。"),
    handed_in: () => [h("p.state", "已交卷。老师公布成绩后，在本页查看。"),
      unsent > 0 && h("p.wrong", `有 ${unsent} 题的最后一次修改没能在截止前传到服务器，请告诉老师。`)],
  };
  const own = h("p.keep", "你的个人码 ", h("b.code", spaced(code)), h("br"), "请记下或截图，不要给别人。换手机时凭它继续。");
  show(h("section.card", heading, facts(sitting), stages[sitting.stage](), own), exit);
  const soonest = sitting.stage === "waiting" ? sitting.opens_at - now() : Infinity;
  const wait = Math.min(soonest, LOOK_AGAIN_SECONDS) + 3 * Math.random(); // so that not all ask at once
  if (sitting.stage !== "ready") timer = setTimeout(refresh, wait * 1000, code, examCode);
}

// A link or QR code carries its code after the #, which is sent to no server and is taken out of the address bar.
const linked = asCode(location.hash);
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());
const first = linked || recall("code");
if (first) refresh(first);
else welcome();
