// The workbench's pages are plain forms. This sends them in the background, so that an error loses nothing typed.
import { contentOf, on, say } from "./common.js";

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
    const next = new URL((await response.json()).location, response.url);
    const isHere = next.href.split("#")[0] === location.href.split("#")[0];
    if (isHere) location.reload(); // which keeps the place on the page
    else location.assign(next);
  } finally {
    clearTimeout(slow);
    form.ariaBusy = "false";
  }
});
