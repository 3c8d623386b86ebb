// Buttons and fields that several sections use.

import { button, html } from "../components/dom.js";
import { complain } from "./toasts.js";

// A listener for slow work. Meanwhile its element looks busy, and takes no second click.
export const working =
  (work, onerror = complain) =>
  async (event) => {
    const element = event.currentTarget;
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work(event);
    } catch (error) {
      onerror(error);
    } finally {
      element.ariaBusy = null;
    }
  };

// A button for slow work. `key` is a shortcut, which main.js presses.
export const action = (label, work, { key, ...attributes } = {}) =>
  button([label, key && html("kbd", { "aria-hidden": true }, key)], working(work), {
    "aria-keyshortcuts": key,
    ...attributes,
  });

export function fileButton(label, onfiles, { class: look, ...attributes }) {
  const input = html("input", { type: "file", hidden: true, ...attributes });
  input.addEventListener(
    "change",
    working(async () => {
      const files = [...input.files];
      input.value = ""; // so that the same files can be chosen again
      await onfiles(files);
    }),
  );
  return [input, button(label, () => input.click(), { class: look })];
}

export const chip = (label, onremove) =>
  html("span", { class: "chip" }, label, button("✕", onremove, { "aria-label": `Remove ${label}` }));

export const field = (label, control, hint) =>
  html("label", { class: "field" }, html("b", {}, label), control, hint && html("small", {}, hint));

export const row = (...controls) => html("div", { class: "row" }, controls);
