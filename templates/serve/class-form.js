// The dialog that adds a class or edits one.

import { button, html, redraw } from "../components/dom.js";
import { addressOf, go } from "../components/router.js";
import { encoded } from "./api.js";
import { chip, field, row, working } from "./controls.js";
import { classPicker } from "./picker.js";
import { store } from "./store.js";
import { toast } from "./toasts.js";

const textBox = (text = "", attributes = {}) => html("textarea", { rows: 2, ...attributes }, text);
const linesOf = (box) =>
  box.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

function parentsControl(initial, hint) {
  const parents = new Map(initial.map((parent) => [parent.class, parent.label]));
  const chips = html("span", { class: "chips" });
  const draw = () =>
    redraw(
      chips,
      [...parents].map(([id, label]) => chip(label, () => parents.delete(id) && draw())),
    );
  const picker = classPicker({
    label: "Add a parent",
    onpick: (found) => {
      parents.set(found.class, found.label);
      draw();
    },
  });
  draw();
  return {
    element: html(
      "div",
      { class: "field" },
      html("b", {}, "A kind of"),
      row(chips, picker),
      hint && html("small", {}, hint),
    ),
    // A name that was typed and not picked counts too.
    value: () => [...parents.keys(), picker.firstChild.value.trim()].filter(Boolean),
  };
}

// A refusal shows in the dialog, which keeps what was typed.
function ask(title, verb, fields, save) {
  const refusal = html("p", { class: "refusal", role: "alert" });
  const submit = working(
    () => save().then(() => dialog.close()),
    (error) => redraw(refusal, error.message),
  );
  const dialog = html(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    html(
      "form",
      { onsubmit: submit },
      html("h2", {}, title),
      fields,
      refusal,
      row(
        html("button", { class: "primary" }, verb),
        button("Cancel", () => dialog.close()),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export function addClass(parents = []) {
  const sentence = textBox("", {
    rows: 3,
    required: "",
    placeholder: "A zorse is a horse with a brown coat and dark stripes.",
  });
  const place = parentsControl(parents, "With none, the sentence gives it.");
  ask(
    "Add a class",
    "Add",
    [field("In a sentence", sentence, "Say what it is, and how it looks."), place.element],
    async () => {
      const added = await store.write("POST", "api/classes", {
        sentence: sentence.value,
        parents: place.value(),
      });
      toast(
        `Added ${added.label}, as a kind of ${added.parents.map((parent) => parent.label).join(" and ")}.`,
      );
      go(addressOf("classes", added.class));
    },
  );
}

// Only what the user changed is sent.
export function editClass(details) {
  const name = html("input", { required: "", value: details.label });
  const [description, has, lacks] = [textBox(details.description, { rows: 3 }), textBox(), textBox()];
  const place = parentsControl(details.parents);
  const read = () => ({
    name: name.value,
    description: description.value,
    parents: place.value(),
    attributes: linesOf(has),
    not: linesOf(lacks),
  });
  const before = read();

  const fields = [
    field("Name", name),
    field("Description", description, "What it says of looks helps most."),
    place.element,
    html(
      "div",
      { class: "pair" },
      field("It also has", has, "One trait to a line"),
      field("It lacks", lacks, "One trait to a line"),
    ),
  ];
  ask(`Edit ${details.label}`, "Save", fields, async () => {
    const changes = Object.entries(read()).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key]),
    );
    if (changes.length === 0) return;
    if (before.parents.length > 0 && place.value().length === 0)
      throw new Error("Give it at least one parent.");
    await store.write("PATCH", `api/classes/${encoded(details.class)}`, Object.fromEntries(changes));
    toast("Saved.");
  });
}
