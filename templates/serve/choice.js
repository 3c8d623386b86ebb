// The controls for the candidates and the confidence. The server answers again from the features that it keeps.

import { html, redraw } from "../components/dom.js";
import { counted } from "../components/figures.js";
import { album } from "./album.js";
import { chip } from "./controls.js";
import { classPicker } from "./picker.js";
import { store } from "./store.js";

function offers(found) {
  const kinds = {
    ...found,
    label: `any kind of ${found.label}`,
    description: "Each class under it is a candidate",
    isUnder: true,
  };
  return found.children > 0 ? [found, kinds] : [found];
}

export function candidatesControl() {
  const chips = html("span", { class: "chips" });
  const others = (one) => album.choice.candidates.filter((each) => each.class !== one.class);

  async function choose(candidates) {
    const chosen = album.choose({ candidates });
    draw();
    await chosen;
    draw();
  }
  function draw() {
    const remove = (each) => () => (picker.firstChild.focus(), choose(others(each)));
    const { candidates } = album.choice;
    const all = html(
      "span",
      { class: "chip" },
      `all ${counted(store.status.run.seen + store.status.run.unseen, "class", "es")}`,
    );
    redraw(chips, candidates.length > 0 ? candidates.map((each) => chip(each.label, remove(each))) : all);
  }

  const onpick = ({ class: id, label, isUnder }) =>
    choose([...others({ class: id }), { class: id, label, isUnder }]);
  const picker = classPicker({ label: "Add a candidate", offers, onpick });
  album.answered.listen(() => store.isReady && draw());
  if (store.isReady) draw();
  return html(
    "div",
    { class: "candidates", role: "group", "aria-label": "Candidates" },
    html("b", {}, "Among"),
    chips,
    picker,
  );
}

export function confidenceControl() {
  const value = Math.round(100 * (album.choice.confidence ?? store.status.confidence));
  const shown = html("span", { class: "figure", "aria-hidden": true }, `${value}%`);
  const slider = html("input", {
    type: "range",
    min: 1,
    max: 99,
    value,
    oninput: () => redraw(shown, `${slider.value}%`),
    onchange: () => album.choose({ confidence: slider.value / 100 }),
  });
  const title = "An answer climbs to a broader class until it is this likely";
  return html("label", { class: "confidence", title }, html("b", {}, "Confidence"), slider, shown);
}
