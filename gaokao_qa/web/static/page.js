// Sends the paper to the server and shows the HTML that comes back.
const $ = (selector) => document.querySelector(selector);
const OFFLINE = "连不上服务，请确认 gaokao-qa serve 仍在运行。";
let file = null; // the chosen file, which stands in for the text box
let shown = null; // what the results on the page were made from
let pending = new AbortController();

function say(message) {
  $("#status").textContent = message;
}

async function fill(target, response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  target.replaceChildren(...page.querySelector("main").childNodes);
}

function choose(chosen) {
  file = chosen;
  $("#file").value = "";
  $("#text").hidden = Boolean(file);
  $("#chosen").hidden = !file;
  $("#chosen span").textContent = file?.name ?? "";
}

async function answer() {
  const source = file ?? new Blob([$("#text").value]);
  const limit = Number($("#ask").dataset.limit);
  if (!file && !$("#text").value.trim()) return say("请先粘贴题目，或上传文件。");
  if (source.size > limit) return say(`内容超过了 ${limit / 2 ** 20} MB。请删去图片，或分批提交。`);
  pending.abort();
  const { signal } = (pending = new AbortController());
  const query = new URLSearchParams({ method: $("#method").value, name: file?.name ?? "" });
  say("正在作答……");
  $("#results").ariaBusy = "true";
  try {
    const body = await source.arrayBuffer(); // a copy, so that an export matches the page even if the file changes
    await fill($("#results"), await fetch(`results?${query}`, { method: "POST", body, signal }));
    shown = { query, body };
    say("");
    $("#results").focus({ preventScroll: true });
    if ($("#results").offsetLeft > $("#ask").offsetLeft) scrollTo(0, 0);
    else $("#results").scrollIntoView();
  } catch (error) {
    if (signal.aborted) return;
    say(error instanceof DOMException ? "文件已改动或无法打开，请重新上传。" : OFFLINE);
  }
  $("#results").ariaBusy = "false";
}

async function download(format) {
  say("正在导出……");
  const edition = $("#edition").value;
  const response = await fetch(`api/export/${format}?${shown.query}&edition=${edition}`, { method: "POST", body: shown.body });
  if (!response.ok) return say(`导出失败：${(await response.json()).error.message}`);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("UTF-8''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
  say("");
}

async function read(url) {
  const pane = $("#article .reading");
  await fill(pane, await fetch(url));
  if (!$("#article").open) $("#article").showModal();
  pane.focus();
  $("#article").scrollTop = 0;
  pane.querySelector(".text mark")?.scrollIntoView({ block: "center" });
}

function upload(files) {
  if (!files.length) return;
  choose(files[0]);
  answer();
}

function on(target, type, act) {
  target.addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    try {
      await act(event);
    } catch {
      say(OFFLINE);
    }
  });
}

on($("#ask"), "submit", answer);
on($("#search"), "submit", (event) => read(`search?${new URLSearchParams(new FormData(event.target))}`));
on($("#text"), "keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && answer());
on($("#method"), "change", () => shown && answer().then(() => $("#method").focus({ preventScroll: true })));
on($("#choose"), "click", () => $("#file").click());
on($("#file"), "change", (event) => upload(event.target.files));
on($("#remove"), "click", () => {
  choose(null);
  $("#text").focus();
});
on($("#example"), "click", async () => {
  choose(null);
  $("#text").value = await (await fetch("static/example.txt")).text();
  await answer();
});
on(document, "click", (event) => {
  const format = event.target.closest("[data-format]")?.dataset.format;
  if (format) return download(format);
  const link = event.target.closest("a[data-article]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  return read(link.href);
});
for (const type of ["dragover", "dragleave", "drop"]) {
  on(document, type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") upload(event.dataTransfer.files);
  });
}
