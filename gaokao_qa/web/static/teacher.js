// The workbench's pages are plain forms. This sends them in the background, so that an error loses nothing typed.
import { $, contentOf, on, say } from "./common.js";

let edited = null; // a form with changes that are not saved

on("form[method=post]", "submit", async (event, form) => {
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy === "true" || (question && !confirm(question))) return event.preventDefault();
  if (!("stay" in form.dataset) || event.submitter?.hasAttribute("data-leaves")) return;
  event.preventDefault();
  const data = new FormData(form, event.submitter);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  const action = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const slow = setTimeout(say, 400, "正在处理……");
  form.ariaBusy = "true";
  try {
    const response = await fetch(action, { method: "POST", body, headers: { "X-Stay": "1" } });
    clearTimeout(slow);
    if (!response.ok) return say(...(await contentOf(response)));
    say();
    edited = null;
    const next = new URL((await response.json()).location, response.url);
    const isHere = next.href.split("#")[0] === location.href.split("#")[0];
    if (isHere) reloadInPlace();
    else location.assign(next);
  } finally {
    clearTimeout(slow);
    form.ariaBusy = "false";
    for (const input of form.querySelectorAll("[data-sends]")) input.value = ""; // so the same file can be sent again
  }
});

// A plain reload would have some browsers put the old ticks and values into the new page.
function reloadInPlace() {
  for (const form of document.forms) form.reset();
  location.reload();
}

on("#editor, #paper", "input", (_, form) => (edited = form));
on(window, "beforeunload", (event) => edited && event.preventDefault());
on("#paper a[href*='/download/']", "click", (event) => {
  if (!edited) return;
  event.preventDefault();
  say("请先点“保存标题和分值”，再下载。");
});
on("[data-live] select", "change", (_, select) => select.form.requestSubmit());
on("[data-sends]", "change", (_, input) => input.files.length && input.form.requestSubmit());
on("[data-all]", "change", (_, all) => {
  for (const box of all.form.querySelectorAll(`[name=${all.dataset.all}]`)) box.checked = all.checked;
});
on("[data-sets]", "input", (_, all) => {
  for (const input of all.form.querySelectorAll(`[data-part="${all.dataset.sets}"]`)) input.value = all.value;
});
on(document, "click", (event) => $(".menu[open]")?.contains(event.target) === false && ($(".menu").open = false));
if (matchMedia("(max-width: 56rem)").matches) $("[data-folds]")?.removeAttribute("open");

// A part of the page that shows progress is fetched again until it is done.
while ($("[data-refreshes]")) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const response = await fetch(location.href).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const [old, hadFocus] = [$("[data-refreshes]"), $("[data-refreshes] :focus")];
  const fresh = page.getElementById(old.id);
  if (fresh && !old.matches(":active")) old.replaceWith(fresh);
  if (hadFocus) fresh?.querySelector("button")?.focus({ preventScroll: true });
}
