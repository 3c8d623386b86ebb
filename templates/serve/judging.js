// Confirm or correct a photo, which makes it an example in the store.

import { html, note } from "../components/dom.js";
import { chance } from "../components/figures.js";
import { album } from "./album.js";
import { action, row } from "./controls.js";
import { classPicker } from "./picker.js";
import { store } from "./store.js";

// The answer, if it is a specific one, and the best guesses.
function likelyClasses({ answer, status, predictions }) {
  const isApart = status === "specific" && !predictions.some((guess) => guess.class === answer.class);
  return isApart ? [answer, ...predictions] : predictions;
}

export function judging(photo) {
  if (!store.isWritable) return note("The server is read-only, so photos cannot be confirmed.");
  if (!store.status.run.learns) return note("This run cannot learn from examples. Train a blend or kernel run.");

  async function confirm(chosen) {
    element.inert = true;
    await album.confirm(photo.id, chosen).finally(() => (element.inert = false));
  }
  const choice = (guess, position) =>
    action([html("span", {}, guess.label), photo.answer && html("small", {}, chance(guess.probability))],
      () => confirm(guess), { key: `${position + 1}`, class: "guess" });

  const element = html("div", { class: "judging", role: "group", "aria-label": "Confirm or correct" },
    photo.confirmed
      ? row(html("b", {}, `It is an example of ${photo.confirmed.label}.`),
        action("Take back", () => confirm(null)), classPicker({ label: "Change it to…", onpick: confirm, key: "o" }))
      : row(html("b", {}, "It is"), likelyClasses(photo).map(choice),
        classPicker({ label: "Another class…", onpick: confirm, key: "o" })));
  return element;
}
