// A text box that suggests classes as one types.

import { html, redraw } from "../components/dom.js";
import { nameOf } from "../components/names.js";
import { get } from "./api.js";
import { complain } from "./toasts.js";

const SUGGESTIONS = 6;
let pickers = 0;

// `offers(class)` gives the options for one class that was found, and `onpick` gets the one that is picked.
export function classPicker({ label, onpick, offers = (found) => [found], key }) {
  const id = `picker-${++pickers}`;
  const list = html("ul", { id, role: "listbox", "aria-label": "Suggestions", hidden: true });
  const input = html("input", {
    role: "combobox",
    placeholder: label,
    "aria-label": label,
    "aria-controls": id,
    "aria-expanded": "false",
    "aria-autocomplete": "list",
    "aria-keyshortcuts": key,
    autocomplete: "off",
  });
  let [options, active, latest] = [[], 0, null];

  function open(isOpen) {
    list.hidden = !isOpen;
    input.ariaExpanded = `${isOpen}`;
  }

  function activate(position) {
    active = (position + options.length) % options.length || 0;
    list.querySelectorAll("[role=option]").forEach((item, n) => (item.ariaSelected = `${n === active}`));
    input.setAttribute("aria-activedescendant", `${id}-${active}`);
    if (!list.hidden) list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function pick(option) {
    [input.value, options] = ["", []];
    open(false);
    Promise.resolve(onpick(option)).catch(complain);
  }

  function show(classes) {
    options = classes.flatMap(offers);
    const item = (option, n) =>
      html(
        "li",
        { id: `${id}-${n}`, role: "option", class: "words", onclick: () => pick(option) },
        html("b", {}, nameOf(option)),
        html("small", {}, option.description),
      );
    redraw(
      list,
      options.length > 0 ? options.map(item) : html("li", { class: "note" }, "No class has this name."),
    );
    open(Boolean(input.value.trim()) && input === document.activeElement);
    activate(0);
  }

  function suggest() {
    const search = input.value.trim();
    const found = search
      ? get("api/classes", { search, limit: SUGGESTIONS })
      : Promise.resolve({ classes: [] });
    const asked = (latest = found.then(({ classes }) => asked === latest && show(classes), complain));
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter" && (event.key !== "Escape" || list.hidden)) return;
    event.preventDefault();
    if (event.key === "Escape") return open(false);
    await latest;
    if (step) activate(active + step);
    else if (!list.hidden && options[active]) pick(options[active]);
  }

  input.addEventListener("input", suggest);
  input.addEventListener("focus", suggest);
  input.addEventListener("keydown", onkeydown);
  input.addEventListener("blur", () => open(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  return html("div", { class: "picker" }, input, list);
}
