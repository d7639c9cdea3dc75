// The panel that shows articles and searches. Each is an entry of the browser's history, so Back steps through them.
import { $, contentOf, on } from "./common.js";

const panel = $("#article");
const depth = () => history.state?.depth ?? 0;

async function show(state) {
  if (!state?.url) return panel.close();
  const content = await contentOf(await fetch(state.url));
  if (history.state?.url !== state.url) return;
  const pane = panel.querySelector(".reading");
  pane.replaceChildren(...content);
  $("#back").hidden = state.depth < 2;
  if (!panel.open) panel.showModal();
  pane.focus();
  pane.scrollTop = 0;
  pane.querySelector(".text mark")?.scrollIntoView({ block: "center" });
}

function open(url) {
  history.pushState({ url, depth: depth() + 1 }, "");
  return show(history.state);
}

on(window, "popstate", (event) => show(event.state));
on(panel, "close", () => depth() && !panel.open && history.go(-depth()));
on($("#back"), "click", () => history.back());
on($("#search"), "submit", (event) => {
  event.preventDefault();
  return open(`search?${new URLSearchParams(new FormData(event.target))}`);
});
on("a[data-article]", "click", (event, link) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  return open(link.href);
});
show(history.state).catch(() => {});
