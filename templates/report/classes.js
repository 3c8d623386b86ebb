// A class: its place in the hierarchy, its seen classes' weights, and its explanation.

const ROW = 36; // pixels; the drawing's lines and its rows of text share this grid
const INDENT = 18;
const FLOWS = 44;
const middle = (row) => ROW * (row + 0.5);
const across = (depth) => INDENT * depth + 8;

// The lines and dots of an indented tree.
function skeleton(tree, toneAt) {
  const lines = tree.map(([, depth, skipped], row) => {
    const above = tree.findLastIndex((other, n) => n < row && other[1] === depth - 1);
    const d = `M${across(depth - 1)} ${middle(above)}V${middle(row) - 8}q0 8 8 8H${across(depth)}`;
    return depth > 0 && svg("path", { d, class: skipped ? "line long" : "line" });
  });
  const dots = tree.map(([number, depth], row) => {
    const tone = toneAt(number);
    return svg("circle", { cx: across(depth), cy: middle(row), r: tone ? 6 : 3.5, class: tone });
  });
  const size = { width: "100%", height: ROW * tree.length };
  return svg("svg", { class: "skeleton", "aria-hidden": true, ...size }, lines, dots);
}

// An arc from each seen class to the class that draws on it, as thick as its weight.
function flows({ class: own, imscs, tree }, heaviest) {
  const height = (number) => middle(tree.findIndex(([other]) => other === number));
  const end = height(own);
  const arcs = imscs.map(([seen, weight]) => {
    const reach = Math.min(FLOWS + 4, 24 + Math.abs(height(seen) - end) / 8);
    const d = `M2 ${height(seen)}C${reach} ${height(seen)} ${reach} ${end} 10 ${end}`;
    return svg("path", { d, "stroke-width": 1 + 4 * (weight / heaviest) });
  });
  const size = { width: FLOWS, height: ROW * tree.length };
  return svg("svg", { class: "flows", "aria-hidden": true, ...size },
    arcs, arcs.length > 0 && svg("polygon", { points: `0,${end} 11,${end - 6} 11,${end + 6}` }));
}

function drawing(family) {
  const weights = new Map(family.imscs);
  const heaviest = Math.max(0, ...weights.values()) || 1;
  const toneAt = (number) => (number === family.class ? "unseen" : weights.has(number) ? "seen" : "");
  const row = ([number, depth, skipped]) => {
    const weight = weights.get(number);
    const name = { class: "name", title: labelOf(number), style: `padding-left:${across(depth) + 13}px` };
    return html("li", { class: toneAt(number), style: `height:${ROW}px`, "aria-level": depth + 1 },
      html("span", name, classLink(number), skipped > 0 && html("small", {}, ` ${skipped + 1} steps down`)),
      weight != null && [bar(0, weight / heaviest, "seen"), html("span", { class: "figure" }, fixed(weight))]);
  };
  const weighed = family.imscs[0]?.[1] != null;
  return html("figure", { class: "drawing" },
    html("div", {}, skeleton(family.tree, toneAt), html("ul", {}, family.tree.map(row)), flows(family, heaviest)),
    html("figcaption", {},
      key("unseen", weighed ? "unseen class" : "the class"),
      weights.size > 0 && key("seen", weighed ? "seen classes that it draws on, by weight" : "compared with")));
}

function lending(pairs) {
  const row = ([number, weight]) =>
    ({ name: classLink(number), to: weight ?? 0, text: weight === null ? "" : fixed(weight) });
  return bars(pairs.toSorted((a, b) => b[1] - a[1]).map(row));
}

function classView(number) {
  const { id, label, synonyms, gloss, seen } = data.classes[number];
  const explanation = explained.get(number);
  const role = seen ? "Seen class" : explanation && explanation.imscs[0]?.[1] !== null ? "Unseen class" : "Class";
  return [
    html("p", { class: `kicker ${toneOf(number)}` }, role),
    html("h1", {}, label),
    gloss && html("p", { class: "gloss" }, gloss),
    note([...synonyms, id].join(" · ")),
    explanation && [
      section("Where it stands", drawing(explanation)),
      section(explanation.imscs.length > 0 ? "Why these classes" : "How it is recognised", explanation.sentences.map(sentence)),
    ],
    borrowers.has(number) && section("Classes that draw on it", lending(borrowers.get(number))),
  ];
}

function classItems() {
  const byLabel = (a, b) => labelOf(a).localeCompare(labelOf(b));
  const numbers = [...[...explained.keys()].sort(byLabel), ...[...borrowers.keys()].sort(byLabel)];
  return [...new Set(numbers)].map((number) => {
    const { id, label, synonyms, gloss } = data.classes[number];
    const sources = explained.get(number)?.imscs.map(([seen]) => labelOf(seen));
    const hint = sources?.length ? `from ${sources.join(", ")}` : data.classes[number].seen ? "seen class" : "";
    return { id, label, hint, names: [label, ...synonyms, id], more: gloss, view: () => classView(number) };
  });
}
