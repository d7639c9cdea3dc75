// The exam pages: times by the teacher's own clock, and a list of students that keeps itself up to date.
import { $, on } from "./common.js";

const REFRESH_SECONDS = 5;
const DEFAULT_HOURS = 2;
const DATE = { month: "long", day: "numeric", hour: "2-digit", minute: "2-digit", hour12: false };

for (const time of document.querySelectorAll("time[data-seconds]")) {
  time.textContent = new Date(time.dataset.seconds * 1000).toLocaleString("zh-CN", DATE);
}

if ($("#publish")) {
  const { opens_at: opens, closes_at: closes, utc_offset: offset } = $("#publish").elements;
  const suggestEnd = () => {
    const start = opens.value ? new Date(opens.value) : new Date();
    offset.value = -start.getTimezoneOffset();
    const local = new Date(+start + (DEFAULT_HOURS * 60 + Number(offset.value)) * 60_000);
    if (closes.value <= opens.value) closes.value = local.toISOString().slice(0, 16);
  };
  suggestEnd();
  on(opens, "change", suggestEnd);
  on("[name=entry]", "change", (_, entry) => {
    $("#class-list").hidden = $("[name=shows_ranking]").checked = entry.value === "open";
  });
}

on("#print", "click", () => print());

async function refresh() {
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    if (page.querySelector("#state").dataset.state !== $("#state").dataset.state) return location.reload();
    $("#students").replaceWith(page.querySelector("#students"));
  } catch {
    // The server may be restarting.
  }
  setTimeout(refresh, REFRESH_SECONDS * 1000);
}
if ($("#students[data-live]")) setTimeout(refresh, REFRESH_SECONDS * 1000);
