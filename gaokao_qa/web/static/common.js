// What the answering page and the workbench share.
export const $ = (selector) => document.querySelector(selector);
export const OFFLINE = "连不上服务，请确认 gaokao-qa serve 仍在运行。";

// Shows a message at the foot of the screen, wherever the page is scrolled to.
export function say(...message) {
  $("#status").replaceChildren(...message.filter(Boolean));
}

// The content of a page that the server sent.
export async function contentOf(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return page.querySelector("main")?.childNodes ?? [response.status === 413 ? "文件太大，请分批提交。" : `操作失败（${response.status}）。`];
}

// Listens for an event, on the whole document if `target` is a selector, and reports a lost connection.
export function on(target, type, act) {
  const isSelector = typeof target === "string";
  (isSelector ? document : target).addEventListener(type, async (event) => {
    const element = isSelector ? event.target.closest?.(target) : target;
    try {
      if (element) await act(event, element);
    } catch (error) {
      if (error.name !== "AbortError") say(OFFLINE);
    }
  });
}

on($("#status"), "click", (event) => event.target.closest("button") || say());
