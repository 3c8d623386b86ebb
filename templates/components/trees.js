// Drawings of the hierarchy. A tree is a list of { class, depth, skipped }, from the top down.

import { bar, key } from "./charts.js";
import { html, svg } from "./dom.js";
import { chance, fixed } from "./figures.js";
import { classLink } from "./names.js";

const ROW = 32; // pixels; a drawing's lines and its rows of text share this grid
const INDENT = 16;
const FLOWS = 44;
const middle = (row) => ROW * (row + 0.5);
const across = (depth) => INDENT * depth + 8;

// The lines and dots of an indented tree.
function skeleton(tree, toneAt) {
  const lines = tree.map(({ depth, skipped }, row) => {
    const above = tree.findLastIndex((other, n) => n < row && other.depth === depth - 1);
    const d = `M${across(depth - 1)} ${middle(above)}V${middle(row) - 8}q0 8 8 8H${across(depth)}`;
    return depth > 0 && svg("path", { d, class: skipped ? "line long" : "line" });
  });
  const dots = tree.map((branch, row) => {
    const tone = toneAt(branch);
    return svg("circle", { cx: across(branch.depth), cy: middle(row), r: tone ? 6 : 3.5, class: tone });
  });
  const size = { width: "100%", height: ROW * tree.length };
  return svg("svg", { class: "skeleton", "aria-hidden": true, ...size }, lines, dots);
}

// `besideOf` gives what stands to the right of a class's name.
function indented(tree, toneAt, besideOf) {
  const row = (branch) => {
    const name = {
      class: "name",
      title: branch.class.label,
      style: `padding-left:${across(branch.depth) + 13}px`,
    };
    return html(
      "li",
      { class: toneAt(branch), style: `height:${ROW}px`, "aria-level": branch.depth + 1 },
      html("span", name, classLink(branch.class)),
      besideOf(branch),
    );
  };
  return [skeleton(tree, toneAt), html("ul", {}, tree.map(row))];
}

const measure = (share, tone, text) => [bar(0, share, tone), html("span", { class: "figure" }, text)];

// An arc from each seen class to the class that draws on it, as thick as its weight.
function flows({ class: own, imscs, tree }, heaviest) {
  const height = (wanted) => middle(tree.findIndex((branch) => branch.class === wanted));
  const end = height(own);
  const arcs = imscs.map(({ class: seen, weight }) => {
    const reach = Math.min(FLOWS + 4, 24 + Math.abs(height(seen) - end) / 8);
    const d = `M2 ${height(seen)}C${reach} ${height(seen)} ${reach} ${end} 10 ${end}`;
    return svg("path", { d, "stroke-width": 1 + 4 * (weight / heaviest) });
  });
  const size = { width: FLOWS, height: ROW * tree.length };
  return svg(
    "svg",
    { class: "flows", "aria-hidden": true, ...size },
    arcs,
    svg("polygon", { points: `0,${end} 11,${end - 6} 11,${end + 6}` }),
  );
}

// A class among its impressive seen classes.
export function familyTree(family) {
  const weights = new Map(family.imscs.map((imsc) => [imsc.class, imsc.weight]));
  const heaviest = Math.max(0, ...weights.values()) || 1;
  const toneAt = (branch) =>
    branch.class === family.class ? "unseen own" : weights.has(branch.class) ? "seen" : "";
  const weightOf = (branch) => {
    const weight = weights.get(branch.class);
    return weight != null && measure(weight / heaviest, "seen", fixed(weight));
  };
  const meaning =
    family.imscs[0]?.weight == null
      ? "compared with"
      : "its impressive seen classes (IMSCs): the classes with photos that it is recognised from, by weight";
  return html(
    "figure",
    { class: "drawing family" },
    html("div", {}, indented(family.tree, toneAt, weightOf), weights.size > 0 && flows(family, heaviest)),
    weights.size > 0 && html("figcaption", {}, key("unseen", family.class.label), key("seen", meaning)),
  );
}

// A photo's probabilities, from a broad class down to the guesses.
export function probabilityTree(tree, answer) {
  const toneAt = (branch) => (branch.class === answer ? "answer" : "");
  const probabilityOf = (branch) =>
    measure(branch.probability, toneAt(branch) || "rest", chance(branch.probability));
  return html(
    "figure",
    { class: "drawing probabilities" },
    html("div", {}, indented(tree, toneAt, probabilityOf)),
    html("figcaption", {}, "A class's probability includes that of its kinds."),
  );
}
