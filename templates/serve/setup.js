// What stands in for a section until the store has what it needs.

import { html, note, redraw } from "../components/dom.js";
import { counted } from "../components/figures.js";
import { article, reroute } from "../components/router.js";
import { action, fileButton, row } from "./controls.js";
import { store } from "./store.js";

const EXAMPLE =
  "name,parent,description\napple,fruit,round with a red or green skin\nbanana,fruit,long and curved with a yellow peel";

function loading() {
  const load = async ([table]) => {
    const form = new FormData();
    form.append("table", table);
    await store.write("POST", "api/tables", form);
  };
  return [html("pre", {}, EXAMPLE), row(fileButton("Choose a table", load, { class: "primary" }))];
}

const training = () => [
  row(action("Train", () => store.write("POST", "api/train"), { class: "primary" })),
  note("The first time, this downloads the model. Thousands of classes take some minutes."),
];

function nextStep() {
  const { state, next_step: step, classes } = store.status;
  const isEmpty = state === "empty";
  return html(
    "div",
    { class: "step" },
    html("p", { class: "kicker unseen" }, `Step ${isEmpty ? 1 : 2} of 2`),
    html("h1", {}, isEmpty ? "Start with your classes" : `Train on your ${counted(classes, "class", "es")}`),
    html("p", { class: "gloss" }, step.text),
    store.isWritable && (isEmpty ? loading() : training()),
    html("h3", {}, store.isWritable ? "Or in a terminal" : "In a terminal"),
    html("pre", {}, step.command),
    note("This page follows by itself."),
  );
}

// `make()` is called once `isPossible()` holds, and gives the section.
export function once(isPossible, make) {
  const element = html("div");
  let section;

  async function show(id) {
    if (!isPossible()) {
      redraw(element, article(nextStep()));
      return "Set up";
    }
    section ??= make();
    if (!section.element.isConnected) redraw(element, section.element);
    return section.show(id);
  }

  const isInUse = () => isPossible() && section?.element.isConnected;
  store.written.listen(() => element.isConnected && !isInUse() && reroute());
  return { element, show };
}
