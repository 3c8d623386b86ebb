// A photo: its answer, what was checked in it, what made its score, and what is only known of its class.

import { key, waterfall } from "./charts.js";
import { sentence } from "./citations.js";
import { html, note, section } from "./dom.js";
import { counted, fixed, signed } from "./figures.js";
import { heatMaps } from "./heat.js";
import { classLink, toneOf } from "./names.js";
import { familyTree, probabilityTree } from "./trees.js";

const GUESSES = { specific: "Best guess", broad: "Broad guess", none: "No guess" };
const VERDICTS = { seen: ["✓", "seen"], "not seen": ["✕", "absent"], unclear: ["?", "rest"] };
const PARTS = {
  parent: "its category",
  prompts: "their names and facts",
  allowance: "allowance for few or no photos",
};
const prose = (text) => html("p", { class: "prose" }, text);
const panel = (kind, title, ...content) => html("div", { class: `panel ${kind}` }, section(title, content));

function checked({ picture, reasons: { traits, checked: sentences } }) {
  const row = ({ trait, verdict, class: holder, triples }) => {
    const [mark, tone] = VERDICTS[verdict];
    const text = [
      html("span", { class: `verdict ${tone}` }, html("i", { "aria-hidden": true }, mark), verdict),
      " ",
      html("span", {}, trait, html("small", {}, ` ${holder.label}`)),
    ];
    return sentence({ text, triples });
  };
  const ordered = Object.keys(VERDICTS).flatMap((verdict) =>
    traits.filter((each) => each.verdict === verdict),
  );
  const maps = heatMaps(
    picture,
    traits.map(({ trait, heat }) => ({ heat, caption: trait })),
  );
  const isTelling = traits.some(({ verdict }) => verdict !== "unclear"); // or else the sentences say why not
  return (
    sentences.length > 0 &&
    panel(
      "checked",
      "Checked in the photo",
      isTelling
        ? html("div", { class: "beside" }, maps, html("div", { class: "traits" }, ordered.map(row)))
        : sentences.map(sentence),
    )
  );
}

// `scored` is the class whose score it is a part of, or the two that a lead is between.
function partName({ kind, class: source }, scored) {
  if (kind !== "seen class") return PARTS[kind] ?? `its ${kind}`;
  return scored.includes(source) ? ["photos of ", classLink(source)] : ["like ", classLink(source)];
}

function sum(parts, remainder, total, scored) {
  const step = (part) => ({
    name: partName(part, scored),
    amount: part.amount,
    tone: part.kind === "seen class" ? "seen" : "unseen",
  });
  const rest = remainder ? [{ name: "all other seen classes", amount: remainder, tone: "rest" }] : [];
  return waterfall([...parts.map(step), ...rest], total);
}

function measured({ picture, guesses: [best], runnerUp, reasons }) {
  const [score, ...lead] = reasons.measured.map(prose);
  const map = (part) => ({
    heat: part.heat,
    caption: [html("span", {}, partName(part, [best.member])), html("b", {}, signed(part.amount))],
  });
  const maps = heatMaps(picture, reasons.contributions.map(map));
  return panel(
    "measured",
    "What made the score",
    maps && [
      maps,
      note(
        "Yellow is where a part adds most, and dark blue where it adds least. Each map has its own scale.",
      ),
    ],
    html(
      "div",
      { class: "columns" },
      html(
        "div",
        {},
        html("h3", {}, "Why ", classLink(best.member), "?"),
        sum(reasons.contributions, reasons.remainder, "score", [best.member]),
        score,
      ),
      runnerUp &&
        html(
          "div",
          {},
          html("h3", {}, "Why not ", classLink(runnerUp.member), "?"),
          sum(reasons.differences, reasons.otherDifferences, "lead", [best.member, runnerUp.member]),
          lead,
        ),
    ),
  );
}

function known({ family, reasons }) {
  const sentences = reasons?.known ?? [];
  return (
    (family || sentences.length > 0) &&
    panel(
      "known",
      "Known of the classes",
      note("From the knowledge graph. None of this was checked in the photo."),
      sentences.map(sentence),
      family && familyTree(family),
    )
  );
}

// Without an answer, probabilities among the candidates would only mislead.
function nearest(guesses) {
  const guess = ({ class: each, score }) =>
    html("li", {}, key(toneOf(each), classLink(each)), html("small", {}, `score ${fixed(score)}`));
  return [html("h3", {}, "The nearest candidates"), html("ol", { class: "guesses" }, guesses.map(guess))];
}

export function photoHeading({ answer, status, among }) {
  const kicker = `${GUESSES[status]} among ${counted(among, "class", "es")} `;
  return html("h1", {}, html("span", { class: `kicker ${status}` }, kicker), answer);
}

// The served page has a `heading` of its own for a confirmed photo, a larger `picture`, and `actions`.
export function photoView(photo, { heading = photoHeading(photo), picture = photo.picture, actions } = {}) {
  return [
    html(
      "div",
      { class: "hero" },
      html("figure", {}, html("img", { src: picture, alt: "The photo" }), html("figcaption", {}, photo.name)),
      html(
        "div",
        {},
        heading,
        photo.reasons?.summary.length > 0 && prose(photo.reasons.summary.join(" ")),
        photo.status === "none"
          ? nearest(photo.guesses)
          : probabilityTree(photo.probabilities, photo.answered),
      ),
    ),
    actions,
    photo.reasons ? [checked(photo), measured(photo)] : note("This run's scores do not split into parts."),
    known(photo),
  ];
}
