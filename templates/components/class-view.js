// A class: how it is recognised, and where it stands among the classes that it draws on.

import { sentence } from "./citations.js";
import { html, note, section } from "./dom.js";
import { fixed } from "./figures.js";
import { classLink, nameOf, toneOf } from "./names.js";
import { familyTree } from "./trees.js";

const TERMS = {
  "Seen class": "One that the run has photos of.",
  "Unseen class": "One that it has no photos of, and knows from the graph.",
  IMSC: "An impressive seen class: a seen class that an unseen one is recognised from, as a zebra might be from the horse and the tiger.",
};

export const glossary = () =>
  html(
    "dl",
    { class: "glossary" },
    Object.entries(TERMS).map(([term, meaning]) =>
      html("div", {}, html("dt", {}, term), html("dd", {}, meaning)),
    ),
  );

export function classHeading(each) {
  const role = each.seen
    ? "Seen class: learned from photos"
    : each.unseen
      ? "Unseen class: known without photos"
      : "Class";
  return [
    html("p", { class: `kicker ${toneOf(each)}` }, role),
    html("h1", {}, nameOf(each)),
    each.gloss && html("p", { class: "gloss" }, each.gloss),
    note([...each.synonyms, each.id].join(" · ")),
  ];
}

// A caveat or advice belongs to what came before it.
function byTopic(sentences) {
  const [looks, contrasts, model] = [[], [], []];
  let topic = looks;
  for (const each of sentences) {
    topic =
      { looks, "look-alike": contrasts, contrast: contrasts, caveat: topic, advice: topic }[each.kind] ??
      model;
    topic.push(sentence(each));
  }
  return { looks, contrasts, model };
}

function lookAlikes(others) {
  const link = ({ class: other, similarity }) =>
    html(
      "li",
      {},
      classLink(other),
      similarity !== null && html("small", {}, ` similarity ${fixed(similarity)}`),
    );
  return html("ul", { class: "look-alikes" }, others.map(link));
}

// Where the page shows its ancestors, a class with no IMSCs needs no tree.
export function explanationView(explanation, { showsAncestors = false } = {}) {
  const { looks, contrasts, model } = byTopic(explanation.sentences);
  return [
    looks.length > 0 && section("What to look for", looks),
    contrasts.length + explanation.lookAlikes.length > 0 &&
      section("Look-alikes", lookAlikes(explanation.lookAlikes), contrasts),
    model.length > 0 && section("How it is recognised", model),
    (explanation.imscs.length > 0 || !showsAncestors) && section("Where it stands", familyTree(explanation)),
  ];
}
