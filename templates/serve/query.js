// Run a SPARQL query, with the saved ones to start from.

import { html, note, redraw } from "../components/dom.js";
import { counted } from "../components/figures.js";
import { addressOf, article } from "../components/router.js";
import { get, send } from "./api.js";
import { action, field, row, working } from "./controls.js";

const MOST_ROWS = 500;
const MOST_CHARACTERS = 100_000; // of Turtle
const ROWS = "application/sparql-results+json";

function save(text, name) {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const textOf = (term) =>
  term?.type === "triple" ? Object.values(term.value).map(textOf).join(" ") : (term?.value ?? "");

// Text that a spreadsheet would run as a formula starts with an apostrophe, as in kgzsl's other CSV.
function csv(rows) {
  const quoted = (text) =>
    `"${/^[=+\-@\t\r]/.test(text) && isNaN(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  return rows.map((cells) => `${cells.map(quoted).join(",")}\n`).join("");
}

function cell(variable, term) {
  const text = textOf(term);
  const isClass = term?.type === "uri" && /^(class|ancestor|parent|seen|unseen)$/.test(variable);
  return html(
    "td",
    { class: term?.type },
    isClass ? html("a", { href: addressOf("classes", text) }, text) : text,
  );
}

function table({ head: { vars }, results: { bindings } }) {
  const download = () =>
    save(csv([vars, ...bindings.map((terms) => vars.map((name) => textOf(terms[name])))]), "query.csv");
  const cut = bindings.length > MOST_ROWS ? `, of which the first ${MOST_ROWS} are shown` : "";
  return [
    row(note(counted(bindings.length, "row"), cut), action("Download CSV", download)),
    html(
      "div",
      { class: "table", tabindex: 0, role: "region", "aria-label": "Results" },
      html(
        "table",
        {},
        html(
          "thead",
          {},
          html(
            "tr",
            {},
            vars.map((name) => html("th", { scope: "col" }, name)),
          ),
        ),
        html(
          "tbody",
          {},
          bindings.slice(0, MOST_ROWS).map((terms) =>
            html(
              "tr",
              {},
              vars.map((name) => cell(name, terms[name])),
            ),
          ),
        ),
      ),
    ),
  ];
}

const graph = (turtle) => [
  row(
    note(turtle.length > MOST_CHARACTERS ? "The start of the graph, as Turtle" : "The graph, as Turtle"),
    action("Download Turtle", () => save(turtle, "query.ttl")),
  ),
  html("pre", { class: "table", tabindex: 0 }, turtle.slice(0, MOST_CHARACTERS)),
];

async function answer(query) {
  const headers = { "Content-Type": "application/sparql-query", Accept: `${ROWS}, text/turtle` };
  const response = await send("POST", "sparql", { body: query, headers });
  if (!response.headers.get("Content-Type").startsWith(ROWS)) return graph(await response.text());
  const result = await response.json();
  return "boolean" in result ? html("h2", {}, result.boolean ? "Yes" : "No") : table(result);
}

export function querySection() {
  const editor = html("textarea", {
    rows: 11,
    spellcheck: "false",
    autocapitalize: "off",
    required: "",
    class: "code",
  });
  const menu = html("select", { onchange: () => (editor.value = menu.value) });
  const results = html("div", { class: "results" });
  const run = working(
    async () => redraw(results, await answer(editor.value)),
    (error) => redraw(results, html("p", { class: "refusal", role: "alert" }, error.message)),
  );
  const form = html(
    "form",
    { onsubmit: run },
    field("Start from", menu),
    field("SPARQL", editor),
    row(
      html("button", { class: "primary" }, "Run"),
      note("Or Ctrl+Enter. The usual prefixes are declared. Queries only read."),
    ),
  );
  editor.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  );

  async function show() {
    if (menu.length === 0) {
      const saved = await get("api/queries");
      redraw(
        menu,
        saved.map(
          ({ name, summary, sparql }) => new Option(`${name}: ${summary}`, sparql, false, name === "classes"),
        ),
      );
      editor.value ||= menu.value;
    }
    return "Query";
  }
  return { element: article(html("h1", {}, "Query the graph"), form, results), show };
}
