// A class: how it is recognised, and where it stands among the classes that it draws on.

import { sentence } from "./citations.js";
import { html, note, section } from "./dom.js";
import { nameOf, toneOf } from "./names.js";
import { familyTree } from "./trees.js";

const TERMS = {
  "Seen class": "One that the run has photos of.",
  "Unseen class": "One that it has no photos of, and recognises from what the knowledge graph says.",
  IMSC: "An impressive seen class: a seen class that an unseen one is recognised from, as a zebra might be from the horse and the tiger.",
};

export const glossary = () =>
  html("dl", { class: "glossary" },
    Object.entries(TERMS).map(([term, meaning]) => html("div", {}, html("dt", {}, term), html("dd", {}, meaning))));

export function classHeading(each) {
  const role = each.seen ? "Seen class: learned from photos" : each.unseen ? "Unseen class: known without photos" : "Class";
  return [
    html("p", { class: `kicker ${toneOf(each)}` }, role),
    html("h1", {}, nameOf(each)),
    each.gloss && html("p", { class: "gloss" }, each.gloss),
    note([...each.synonyms, each.id].join(" · ")),
  ];
}

// Where the page shows its ancestors, a class with no IMSCs needs no tree.
export const explanationView = (explanation, { showsAncestors = false } = {}) => [
  section("How it is recognised", explanation.sentences.map(sentence)),
  (explanation.imscs.length > 0 || !showsAncestors) && section("Where it stands", familyTree(explanation)),
];
