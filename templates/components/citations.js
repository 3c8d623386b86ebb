// Sentences that open onto the triples that they rest on.

import { html } from "./dom.js";
import { counted } from "./figures.js";

function citations(triples) {
  const term = ({ label, iri }, kind) => html("span", { class: kind, title: iri }, label);
  const row = ({ terms: [subject, predicate, object], sources }) =>
    html(
      "li",
      {},
      html("span", {}, term(subject, "term"), " ", term(predicate, "verb"), " ", term(object, "term")),
      html(
        "span",
        { class: "sources" },
        sources.map((source) => term(source, "source")),
      ),
    );
  const quads = triples.flatMap(({ terms, sources }) =>
    sources.map((source) => `${[...terms, source].map(({ iri }) => iri).join(" ")} .`),
  );
  return html(
    "div",
    { class: "citations" },
    html("ul", {}, triples.map(row)),
    html("details", {}, html("summary", {}, "With IRIs"), html("pre", {}, quads.join("\n"))),
  );
}

export function sentence({ text, triples }) {
  if (!triples.length) return html("p", { class: "sentence bare" }, text);
  const count = html("small", {}, counted(triples.length, "fact"));
  return html(
    "details",
    { class: "sentence" },
    html("summary", {}, html("span", {}, text), count),
    citations(triples),
  );
}
