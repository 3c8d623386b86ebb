// One photo after another, the doubtful first. Each confirmation changes which is next.

import { html, note, redraw } from "../components/dom.js";
import { counted } from "../components/figures.js";
import { photoHeading } from "../components/photo-view.js";
import { addressOf, article } from "../components/router.js";
import { album, pictureOf } from "./album.js";
import { action, row } from "./controls.js";
import { judging } from "./judging.js";

export function reviewSection() {
  const element = article();
  const skipped = new Set();
  let current; // it stays while other answers change, so that a key press is for the photo that was seen

  const turn = (change) => async () => {
    current = await change();
    draw();
  };
  const skip = turn(() => void skipped.add(current));
  const undo = () =>
    album.canUndo &&
    action(
      "Undo",
      turn(() => album.undo()),
      { key: "z" },
    );

  function photoCard(photo, left) {
    const confirmed = album.photos.size - album.review.length;
    return html(
      "div",
      { class: "review" },
      html(
        "figure",
        {},
        html("img", { src: pictureOf(photo.id), alt: "The photo" }),
        html("figcaption", {}, photo.image),
      ),
      html(
        "div",
        {},
        photoHeading({ answer: photo.verdict, status: photo.status, among: album.among }),
        html("p", {}, html("a", { href: addressOf("photos", photo.id) }, "See why")),
        judging(photo),
        row(action("Skip", skip, { key: "s" }), undo()),
        html("progress", { max: album.photos.size, value: confirmed, "aria-label": "Photos confirmed" }),
        note(
          `${confirmed.toLocaleString("en")} confirmed, ${left.toLocaleString("en")} to go. The doubtful come first, so stop when the guesses are right.`,
        ),
      ),
    );
  }

  function ending() {
    const hasPhotos = album.photos.size > 0;
    return html(
      "div",
      { class: "step" },
      html("h1", {}, hasPhotos ? "Nothing is left to review" : "No photos to review"),
      html(
        "p",
        { class: "gloss" },
        "A photo that you confirm or correct becomes an example, which improves the other answers.",
      ),
      row(
        html("a", { class: "button primary", href: "#photos" }, hasPhotos ? "See all photos" : "Add photos"),
        album.review.length > 0 &&
          action(
            `Return to ${counted(album.review.length, "skipped photo")}`,
            turn(() => skipped.clear()),
          ),
        undo(),
      ),
    );
  }

  function draw() {
    const open = album.review.filter((id) => !skipped.has(id));
    if (!open.includes(current)) [current] = open;
    redraw(element, current ? photoCard(album.photos.get(current), open.length) : ending());
    if (document.activeElement === document.body) element.focus({ preventScroll: true });
  }

  element.classList.add("wide");
  album.answered.listen(() => element.isConnected && draw());
  album.grown.listen(() => element.isConnected && !current && draw());
  album.remembered.listen(() => element.isConnected && draw());
  return {
    element,
    show() {
      draw();
      return "Review";
    },
  };
}
