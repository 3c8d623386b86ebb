// Short messages at the foot of the page.

import { button, html } from "../components/dom.js";

const SECONDS = 8;
const MOST = 3;
const tray = document.querySelector(".toasts");

// A toast takes the place of the last one of its `kind`. An error stays until it is closed.
export function toast(text, { kind = text, undo, isError = false } = {}) {
  const close = () => element.remove();
  const onundo = () => {
    close();
    undo();
  };
  const element = html(
    "p",
    { class: isError ? "toast error" : "toast", "data-kind": kind, role: isError && "alert" },
    html("span", {}, text),
    undo && button("Undo", onundo),
    button("✕", close, { "aria-label": "Close" }),
  );
  [...tray.children].find((other) => other.dataset.kind === kind)?.remove();
  tray.append(element);
  if (tray.children.length > MOST) tray.firstChild.remove();
  const timer = setInterval(() => {
    if (isError || !element.isConnected) clearInterval(timer);
    else if (!element.matches(":hover, :focus-within")) close();
  }, 1000 * SECONDS);
}

export const complain = (error) => toast(error.message, { kind: "error", isError: true });
