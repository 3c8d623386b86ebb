// Confirm or correct a photo, which makes it an example in the store.

import { html, note, redraw } from "../components/dom.js";
import { chance } from "../components/figures.js";
import { nameOf } from "../components/names.js";
import { album } from "./album.js";
import { encoded, get } from "./api.js";
import { action, row } from "./controls.js";
import { classPicker } from "./picker.js";
import { store } from "./store.js";

const ANYTHING = "http://www.w3.org/2002/07/owl#Thing"; // the answer where no class covers the likely candidates

// The guesses, the likeliest first. An answer that is none of them leads if it is specific, and trails if it is broad.
function likelyClasses({ answer, status, predictions }) {
  const guesses = answer ? predictions.toSorted((a, b) => b.probability - a.probability) : predictions;
  if (!answer || answer.class === ANYTHING || guesses.some((guess) => guess.class === answer.class))
    return guesses;
  return status === "specific" ? [answer, ...guesses] : [...guesses, answer];
}

// A guess's name, which gains what tells it from its namesakes, and its description.
function described(guess) {
  const words = (each) => [html("b", {}, nameOf(each)), html("small", {}, each.description)];
  const element = html("span", { class: "words" }, words(guess));
  get(`api/classes/${encoded(guess.class)}`).then(
    (details) => {
      element.title = details.description;
      redraw(element, words(details));
    },
    () => {},
  ); // the label will do
  return element;
}

export function judging(photo) {
  if (!store.isWritable) return note("The server is read-only, so photos cannot be confirmed.");
  if (!store.status.run.learns)
    return note("This run cannot learn from examples. Train a blend or kernel run.");

  async function confirm(chosen) {
    element.inert = true;
    await album.confirm(photo.id, chosen).finally(() => (element.inert = false));
  }
  const choice = (guess, position) =>
    action(
      [described(guess), photo.answer && html("small", {}, chance(guess.probability))],
      () => confirm(guess),
      { key: `${position + 1}`, class: "guess" },
    );

  const element = html(
    "div",
    { class: "judging", role: "group", "aria-label": "Confirm or correct" },
    photo.confirmed
      ? row(
          html("b", {}, `It is an example of ${photo.confirmed.label}.`),
          action("Take back", () => confirm(null)),
          classPicker({ label: "Change it to…", onpick: confirm, key: "o" }),
        )
      : row(
          html("b", {}, "It is"),
          likelyClasses(photo).map(choice),
          classPicker({ label: "Another class…", onpick: confirm, key: "o" }),
        ),
  );
  return element;
}
