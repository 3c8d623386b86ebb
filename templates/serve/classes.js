// Browse and search the store's classes.

import { browser, entryOf } from "../components/browser.js";
import { classHeading, explanationView, glossary } from "../components/class-view.js";
import { button, html, note, section } from "../components/dom.js";
import { counted } from "../components/figures.js";
import { classLink, nameOf } from "../components/names.js";
import { go } from "../components/router.js";
import { unpack } from "../components/unpack.js";
import { encoded, get } from "./api.js";
import { addClass, editClass } from "./class-form.js";
import { action, row } from "./controls.js";
import { store } from "./store.js";
import { toast } from "./toasts.js";

const MOST = 1000; // that the server lists at a time
const named = (each) => ({ ...each, id: each.class });
const link = (each) => classLink(named(each));
const items = (kind, ...rows) =>
  html(
    "ul",
    { class: kind },
    rows.flat().map((each) => html("li", {}, each)),
  );

// With no search: the top classes, and the kinds of a lone one.
async function find(search, count) {
  const limit = Math.min(count, MOST);
  let { classes, total } = await get("api/classes", { search, limit });
  if (!search && total === 1) {
    const below = await get("api/classes", { parent: classes[0].class, limit });
    [classes, total] = [[...classes, ...below.classes], 1 + below.total];
  }
  const summary = search
    ? counted(total, "match", "es")
    : `The broadest of ${counted(store.status.classes, "class", "es")}`;
  return { items: classes.map(named), total: Math.min(total, MOST), summary };
}

function kinds({ classes, total }) {
  const kind = (each) => [
    link(each),
    each.children > 0 && html("small", {}, ` ${counted(each.children, "kind")}`),
  ];
  return (
    total > 0 &&
    section(
      "Its kinds",
      items("kinds", classes.map(kind)),
      total > classes.length && note(`And ${total - classes.length} more. Search finds them.`),
    )
  );
}

function traits({ attributes, denied }) {
  const all = [...attributes, ...denied.map((trait) => `not: ${trait}`)];
  return (
    all.length > 0 &&
    section(
      "Its attributes",
      html(
        "p",
        { class: "chips" },
        all.map((trait) => html("span", { class: "chip" }, trait)),
      ),
    )
  );
}

const removable = (text, verb, path) => [
  html("span", {}, text),
  store.isWritable && action(verb, () => store.write("DELETE", path)),
];

const examples = (all) =>
  all.length > 0 &&
  section(
    "Its example photos",
    items(
      "ledger",
      all.map(({ id, image }) => removable(image, "Remove", `api/examples/${encoded(id)}`)),
    ),
  );

// `isOfSeveral` classes, each edit names its own.
function edits(all, isOfSeveral) {
  const change = ({ kind, before, after }) =>
    html(
      "p",
      {},
      html("small", {}, `${kind} `),
      before.length > 0 && [html("del", {}, before.join(", ")), " "],
      after.join(", "),
    );
  const edit = (each) =>
    removable([isOfSeveral && link(each), each.changes.map(change)], "Undo", `api/edits/${each.number}`);
  return all.length > 0 && section("Your edits", items("ledger", all.toReversed().map(edit)));
}

async function remove({ class: id, label }) {
  if (!confirm(`Remove the class ${label}, with its example photos?`)) return;
  await store.write("DELETE", `api/classes/${encoded(id)}`);
  toast(`Removed ${label}.`);
  go("#classes");
}

async function open(name) {
  const details = await get(`api/classes/${encoded(name)}`);
  const own = { class: details.class };
  const [view, children, photos, changes] = await Promise.all([
    get("views/class", own),
    get("api/classes", { parent: details.class, limit: MOST }),
    get("api/examples", own),
    get("api/edits", own),
  ]);
  const [explanation] = unpack(view).explanations;
  const content = [
    html("nav", { "aria-label": "Its ancestors" }, items("crumbs", details.ancestors.map(link))),
    classHeading({ ...named(details), gloss: details.description, unseen: details.in_run && !details.seen }),
    store.isWritable &&
      row(
        button("Edit", () => editClass(details)),
        button("Add a kind of it", () => addClass([details])),
        action("Remove", () => remove(details)),
      ),
    explanation && explanationView(explanation, { showsAncestors: true }),
    traits(details),
    kinds(children),
    examples(photos),
    edits(changes),
  ];
  return { title: details.label, content };
}

async function home() {
  const lead = html(
    "p",
    { class: "gloss" },
    "Search for one, or start from the top and go down through its kinds.",
  );
  return {
    title: "Classes",
    content: [html("h1", {}, "Classes"), lead, glossary(), edits(await get("api/edits"), true)],
  };
}

export function classesSection() {
  const classes = browser({
    name: "classes",
    find,
    entry: (each) => entryOf(nameOf(each), each.description),
    open,
    home,
  });
  if (store.isWritable)
    classes.list.element.prepend(button("Add a class", () => addClass(), { class: "primary" }));
  store.written.listen(() => store.status.classes > 0 && classes.refresh());
  return classes;
}
