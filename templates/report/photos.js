// A photo: what was measured in it, and apart from that, what is known of its class.

// From dark blue where a contribution is least, through red, to yellow where it is most.
function heatLayer(heat) {
  const canvas = html("canvas", { width: heat[0].length, height: heat.length, "aria-hidden": true });
  const context = canvas.getContext("2d");
  const floor = Math.max(Math.min(...heat.flat()), 0);
  const range = Math.max(...heat.flat()) - floor || 1;
  heat.forEach((cells, y) => cells.forEach((value, x) => {
    const warmth = Math.max(value - floor, 0) / range;
    context.fillStyle = `oklch(${0.2 + 0.7 * warmth} ${0.1 + 0.1 * warmth} ${270 + 180 * warmth})`;
    context.fillRect(x, y, 1, 1);
  }));
  return canvas;
}

function pictures({ name, picture, reasons }) {
  const tile = (alt, layer, ...caption) =>
    html("figure", {},
      html("div", {}, html("img", { src: picture, alt }), layer), html("figcaption", {}, caption));
  const heatTile = ({ kind, class: number, amount, heat }) =>
    tile(`Where the photo is like ${labelOf(number)}`, heatLayer(heat),
      kind === "seen class" ? html("span", {}, "like ", classLink(number)) : html("span", {}, `its ${kind}`),
      html("b", {}, signed(amount)));
  const mapped = reasons?.contributions.filter(({ heat }) => heat.length > 0);
  return html("div", { class: "pictures" },
    tile(name, null, reasons ? "as the model saw it" : "the photo"), mapped?.map(heatTile));
}

// Parts laid end to end, so that they visibly add up to their total.
function waterfall(parts, remainder, total) {
  let sum = 0;
  const step = (name, amount, tone) => ({ name, from: sum, to: (sum += amount), text: signed(amount), tone });
  const steps = parts.map((part) => part.kind === "seen class"
    ? step(classLink(part.class), part.amount, "seen")
    : step(`its ${part.kind}`, part.amount, "unseen"));
  if (remainder) steps.push(step("all other seen classes", remainder, "rest"));
  const chart = bars([...steps, { name: total, to: sum, text: fixed(sum), tone: "total" }]);
  chart.classList.add("sum");
  return chart;
}

function measured(photo) {
  const { reasons, runnerUp } = photo;
  const [score, ...lead] = reasons.measured.map((text) => html("p", { class: "prose" }, text));
  return html("div", { class: "measured" }, section("Measured in the photo",
    pictures(photo),
    note("Yellow is where a part adds most, and dark blue where it adds least. Each map has its own scale."),
    html("div", { class: "columns" },
      html("div", {}, html("h3", {}, "How the score adds up"),
        waterfall(reasons.contributions, reasons.remainder, "score"), score),
      runnerUp && html("div", {}, html("h3", {}, "Why not ", classLink(runnerUp.class), "?"),
        waterfall(reasons.differences, reasons.otherDifferences, "lead"), lead))));
}

function known({ family, reasons }) {
  const sentences = reasons?.known ?? [];
  return (family || sentences.length > 0) && html("div", { class: "known" },
    section("Known of the classes",
      note("From the knowledge graph. None of this was checked in the photo."),
      sentences.map(sentence), family && drawing(family)));
}

const STATUSES = { specific: "answer", broad: "broad answer", none: "no answer" };

function photoView(photo) {
  const [best] = photo.guesses;
  const guess = ({ class: number, score, probability }) =>
    html("li", {}, key(toneOf(number), classLink(number)), photo.status !== "none" && html("b", {}, probability), " ",
      html("small", {}, `score ${fixed(score)}`));
  return [
    html("p", { class: `kicker ${toneOf(best.class)}` }, STATUSES[photo.status], html("span", {}, photo.name)),
    html("h1", {}, photo.answer),
    html("ol", { class: "guesses", "aria-label": "Scores" }, photo.guesses.map(guess)),
    photo.reasons
      ? measured(photo)
      : [pictures(photo), note("This run's scores do not split into parts.")],
    known(photo),
  ];
}

const photoItems = () => data.photos.map((photo, position) => {
  const { name, picture, answer: label } = photo;
  return { id: `${position + 1}`, label, hint: name, picture, names: [label, name], more: "", view: () => photoView(photo) };
});
