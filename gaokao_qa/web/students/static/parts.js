// What the students' screens share: elements, the server, its clock, and the phone's storage.
export const KINDS = { single: "单选题", multi: "多选题", true_false: "判断题", fill_in: "填空题", essay: "主观题" };
export const letterAt = (place) => String.fromCharCode(65 + place);

// An element such as h("p.soft", "text"). Strings become text, never markup.
export function h(name, ...content) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (content[0] && content[0].constructor === Object) Object.assign(element, content.shift());
  fill(element, ...content);
  return element;
}

export function fill(element, ...content) {
  element.textContent = "";
  element.append(...content.flat(3).filter(Boolean));
}

export function show(...content) {
  fill(document.querySelector("main"), ...content);
  say("");
  scrollTo(0, 0);
}

export function say(message) {
  document.querySelector("#toast").textContent = message;
}

// Text with its pictures. A tap on a picture in a stem enlarges it.
export function rich(name, parts) {
  const onclick = (event) => event.target.closest("label") || event.target.classList.toggle("large");
  return h(name, parts.map((part) => (part.picture ? h("img", { src: part.picture, alt: "题图", onclick }) : part)));
}

let ahead = 0; // seconds by which the server's clock leads the phone's
export const now = () => Date.now() / 1000 + ahead;

// Calls the server. A refusal has a `status`; a lost connection has none.
export async function ask(route, code, body) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), route === "save" ? 8000 : 120000);
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), signal: stop.signal };
  let response, reply;
  try {
    response = await fetch(`api/${route}`, { ...request, headers: { Authorization: `Bearer ${code}` } });
    const received = Date.now() / 1000;
    reply = await response.json();
    ahead = reply.now - received;
  } catch (error) {
    throw new Error("连不上服务器，请检查网络。");
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw Object.assign(new Error(reply.advice), { status: response.status });
  return reply;
}

// A browser may forbid storage. Answers then still go to the server.
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(name));
  } catch (error) {
    return null;
  }
}

export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
  } catch (error) {
    // as above
  }
}

export function duration(seconds) {
  const whole = Math.max(Math.ceil(seconds), 0);
  const parts = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  return parts.slice(parts[0] ? 0 : 1).map((part) => String(part).padStart(2, "0")).join(":");
}

export const points = (value) => String(Math.round(value * 100) / 100);

// The inputs for a question. `changed` gets the whole response each time it changes.
export function inputs(question, response, changed) {
  const { kind, blanks } = question;
  if (kind === "essay") {
    const oninput = (event) => changed(event.target.value);
    return h("textarea", { value: response, maxLength: 10000, rows: 9, placeholder: "在这里作答", oninput });
  }
  if (kind === "fill_in") {
    const given = blanks > 1 ? response.split("；") : [response];
    const boxes = Array.from({ length: blanks }, (_, at) =>
      h("input", { value: given[at] || "", maxLength: 200, autocomplete: "off", autocapitalize: "off" }));
    const texts = () => boxes.map((box) => box.value.replace(/[;；]/g, "，"));
    const oninput = () => changed(texts().join("").trim() && texts().join("；"));
    return h("div", { oninput }, boxes.map((box, at) => h("label.field", blanks > 1 ? `第 ${at + 1} 空` : "答案", box)));
  }
  const choices = kind === "true_false"
    ? [["对", "√", ["正确"]], ["错", "×", ["错误"]]]
    : question.options.map((parts, at) => [letterAt(at), letterAt(at), parts]);
  const type = kind === "multi" ? "checkbox" : "radio";
  const labels = choices.map(([value, sign, parts]) =>
    h("label.choice", h("input", { type, name: "choice", value, checked: response.includes(value) }),
      h("span.option", h("b", sign), rich("span.text", parts))));
  const chosen = () => labels.map((label) => label.firstChild).filter((it) => it.checked).map((it) => it.value);
  return h("form", { onchange: () => changed(chosen().join("")) }, labels);
}
