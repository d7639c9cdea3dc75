// Sends the paper to the server and shows the HTML that comes back: the instant answers, and then the model's.
import "./article.js";
import { $, OFFLINE, contentOf, on, say } from "./common.js";

const DRAFT = "gaokao-qa draft"; // kept for this tab only, so that a reload loses nothing
const hasReader = "reader" in $("#ask").dataset;
let file = null; // the chosen file, which stands in for the text box
let shown = null; // what the results on the page were made from, and how far the model has revised them
let isKept = true;
let pending = new AbortController();

function choose(chosen) {
  file = chosen;
  $("#file").value = "";
  $("#text").hidden = Boolean(file);
  $("#chosen").hidden = !file;
  $("#chosen span").textContent = file?.name ?? "";
}

function keep() {
  const draft = { text: $("#text").value, method: $("#method").value, isAnswered: Boolean(shown) };
  try {
    sessionStorage.removeItem(DRAFT);
    sessionStorage.setItem(DRAFT, JSON.stringify(draft));
    if (file && shown) sessionStorage.setItem(DRAFT, JSON.stringify({ ...draft, name: file.name, bytes: asText(shown.body) }));
    isKept = true;
  } catch {
    isKept = false; // too large, so leaving the page asks first
  }
}

const asText = (buffer) => Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join("");

async function resume() {
  const draft = JSON.parse(sessionStorage.getItem(DRAFT));
  if (!draft) return;
  $("#text").value = draft.text;
  $("#method").value = draft.method;
  if (draft.name) choose(new File([Uint8Array.from(draft.bytes, (byte) => byte.charCodeAt(0))], draft.name));
  if (draft.isAnswered && (file || draft.text.trim())) await answer();
}

// Posts the paper that is shown, so that the reply matches the page.
function post(path, extra = {}, signal = undefined) {
  const query = new URLSearchParams({ ...shown.query, read: shown.read, ...extra });
  for (const at of shown.prose) query.append("prose", at);
  return fetch(`${path}?${query}`, { method: "POST", body: shown.body, signal });
}

async function answer(remark = "") {
  const source = file ?? new Blob([$("#text").value]);
  const limit = Number($("#ask").dataset.limit);
  if (!file && !$("#text").value.trim()) return say("请先粘贴题目，或上传文件。");
  if (source.size > limit) return say(`内容超过了 ${limit / 2 ** 20} MB。请删去图片，或分批提交。`);
  pending.abort();
  const { signal } = (pending = new AbortController());
  say("正在作答……");
  $("#progress").hidden = true;
  $("#results").ariaBusy = "true";
  try {
    const body = await source.arrayBuffer(); // a copy, so that an export matches the page even if the file changes
    const query = { method: $("#method").value, name: file?.name ?? "" };
    const response = await fetch(`results?${new URLSearchParams({ ...query, read: 0 })}`, { method: "POST", body, signal });
    $("#results").replaceChildren(...(await contentOf(response)));
    if ($("[data-recognised]")) return offer($("[data-recognised]"));
    shown = { query, body, read: 0, prose: [] };
    keep();
    say(remark);
    $("#results").focus({ preventScroll: true });
    if ($("#results").offsetLeft > $("#ask").offsetLeft) scrollTo(0, 0);
    else $("#results").scrollIntoView();
  } catch (error) {
    if (!signal.aborted) say(error instanceof DOMException ? "文件已改动或无法打开，请重新上传。" : OFFLINE);
    return;
  } finally {
    if (!signal.aborted) $("#results").ariaBusy = "false";
  }
  if (hasReader && $("#overview")) await revise(signal);
}

// The text of a photo goes in the box to be corrected, unless that would replace what she wants to keep.
function offer(note) {
  const mayReplace = !$("#text").value.trim() || confirm("识别出的文字会替换输入框里原有的内容。继续吗？");
  choose(null);
  shown = null;
  if (mayReplace) $("#text").value = note.dataset.recognised;
  else note.remove();
  keep();
  say(mayReplace && note.textContent);
  $("#text").focus();
}

// Puts each card that the server streams in its place, and yields that place.
async function* cardsFrom(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const { at, html, problem } of lines.map((line) => JSON.parse(line))) {
      if (problem) return say(problem);
      cards()[at].replaceWith(new DOMParser().parseFromString(html, "text/html").querySelector(".card"));
      yield at;
    }
  }
}

const cards = () => document.querySelectorAll("#results .card");

async function revise(signal) {
  const [mine, total] = [shown, cards().length];
  const showProgress = () => {
    $("#progress span").textContent = `模型正在复核：${mine.read} / ${total} 题`;
    Object.assign($("#progress progress"), { max: total, value: mine.read });
  };
  showProgress();
  $("#progress").hidden = false;
  try {
    for await (const at of cardsFrom(await post("results/revised", { read: total }, signal))) {
      mine.read = at + 1;
      showProgress();
    }
  } finally {
    if (shown === mine && $("#results").ariaBusy === "false") await recount(mine, total);
  }
}

// The counts and notes above the cards, once the model has finished or been stopped.
async function recount(mine, total) {
  const page = new DOMParser().parseFromString(await (await post("results")).text(), "text/html");
  if (shown !== mine) return;
  $("#progress").hidden = true;
  const chosen = [$("#edition").value, $("[name=show]:checked")?.value];
  for (const part of page.querySelectorAll("#overview, #legend")) $(`#${part.id}`).replaceWith(part);
  $("#edition").value = chosen[0];
  $(`[name=show][value=${chosen[1]}]`)?.click();
  if (mine.read < total) $("#overview h2").append(`（模型复核了前 ${mine.read} 题）`);
}

async function explain(button) {
  const [mine, at] = [shown, [...cards()].indexOf(button.closest(".card"))];
  Object.assign(button, { disabled: true, textContent: "模型正在写，约需半分钟……" });
  if (pending.signal.aborted) pending = new AbortController();
  try {
    for await (const _ of cardsFrom(await post("results/revised", { only: at }, pending.signal))) mine.prose.push(at);
    if (cards()[at].querySelector("[data-prose]") && mine.prose.includes(at)) say("模型没能写出这道题的解析。");
  } finally {
    Object.assign(button, { disabled: false, textContent: "请模型写解析" });
  }
}

async function download(format) {
  say("正在导出……");
  const response = await post(`api/export/${format}`, { edition: $("#edition").value });
  if (!response.ok) return say(`导出失败：${(await response.json()).error.message}`);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("UTF-8''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
  say();
}

function upload(files) {
  if (!files.length) return;
  const remark = files.length > 1 ? `一次只能作答一个文件。这是“${files[0].name}”，其余 ${files.length - 1} 个请逐个上传。` : "";
  choose(files[0]);
  return answer(remark);
}

on($("#ask"), "submit", (event) => {
  event.preventDefault();
  return answer();
});
on($("#text"), "keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && answer());
on($("#text"), "input", keep);
on($("#method"), "change", () => shown && answer().then(() => $("#method").focus({ preventScroll: true })));
on($("#choose"), "click", () => $("#file").click());
on($("#file"), "change", (event) => upload(event.target.files));
on($("#remove"), "click", () => {
  choose(null);
  keep();
  $("#text").focus();
});
on($("#example"), "click", async () => {
  const example = await (await fetch("static/example.txt")).text();
  const wouldLose = file || ![example.trim(), ""].includes($("#text").value.trim());
  if (wouldLose && !confirm("示例会替换现在的题目和结果。继续吗？")) return;
  choose(null);
  $("#text").value = example;
  await answer();
});
on("#progress button", "click", () => pending.abort());
on("[data-prose]", "click", (_, button) => explain(button));
on("[data-format]", "click", (_, button) => download(button.dataset.format));
on(window, "beforeunload", (event) => isKept || event.preventDefault());
for (const type of ["dragover", "dragleave", "drop"]) {
  on(document, type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") return upload(event.dataTransfer.files);
  });
}
resume().catch(() => {});
