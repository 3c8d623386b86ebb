// The photos: a gallery of answers, which becomes a list beside a photo that is opened.

import { browser, entryOf, missing } from "../components/browser.js";
import { html, note } from "../components/dom.js";
import { chance } from "../components/figures.js";
import { photoView } from "../components/photo-view.js";
import { go } from "../components/router.js";
import { findAmong } from "../components/search.js";
import { unpack } from "../components/unpack.js";
import { album, pictureOf } from "./album.js";
import { get } from "./api.js";
import { candidatesControl, confidenceControl } from "./choice.js";
import { action, row } from "./controls.js";
import { judging } from "./judging.js";
import { progress, uploadButtons } from "./uploads.js";

const labelOf = (photo) => photo.answer?.label ?? "none of these";

const ORDERS = {
  "As added": (photos) => photos,
  "Doubtful first": (photos) => [
    ...album.review.map((id) => album.photos.get(id)),
    ...photos.filter((photo) => photo.confirmed),
  ],
  "By answer": (photos) => photos.toSorted((a, b) => labelOf(a).localeCompare(labelOf(b))),
};

// What the list shows of a photo, and searches in.
function itemOf(photo) {
  const { id, image, answer, status, confirmed, verdict } = photo;
  const [perhaps] = /perhaps .*/.exec(verdict.slice(labelOf(photo).length)) ?? [];
  const figure = confirmed ? "✓" : answer && chance(answer.probability);
  return {
    id,
    label: labelOf(photo),
    names: [image],
    more: confirmed ? "confirmed" : perhaps,
    status,
    figure,
  };
}

const entry = ({ id, label, names, more, status, figure }) => [
  entryOf(label, names, pictureOf(id)),
  html("small", { class: `sureness ${status}` }, figure),
  html("small", { class: `remark ${status}` }, more),
];

async function open(id) {
  const kept = album.photos.get(id);
  if (!kept)
    return missing("This photo is gone", note("Photos are kept until the server stops. Add it again."));
  const [photo] = unpack(await get(`views/photos/${id}`, album.query)).photos;
  const heading = kept.confirmed
    ? html("h1", {}, html("span", { class: "kicker seen" }, "Confirmed by you "), kept.confirmed.label)
    : undefined;
  const remove = action("Remove this photo from the page", () => album.forget(id).then(() => go("#photos")), {
    class: "quiet",
  });
  const view = photoView(
    { ...photo, name: kept.image },
    { heading, picture: pictureOf(id), actions: judging(kept) },
  );
  return { title: kept.image, content: [view, remove] };
}

const dropZone = () =>
  html(
    "div",
    { class: "drop-zone" },
    html("h1", {}, "Drop photos here"),
    html(
      "p",
      { class: "gloss" },
      "Or paste one. Each gets an answer with its reasons, and your corrections teach the rest.",
    ),
    row(uploadButtons()),
  );

export function photosSection() {
  const order = html(
    "select",
    { "aria-label": "Order", onchange: () => gallery.list.searchFor() },
    Object.keys(ORDERS).map((name) => html("option", {}, name)),
  );

  const find = (query, count) =>
    findAmong(ORDERS[order.value]([...album.photos.values()]).map(itemOf))(query, count);
  const gallery = browser({ name: "photos", find, entry, open, home: () => ({ title: "Photos" }) });
  const download = (label, format) => {
    const link = html("a", { class: "button", download: "", href: "api/results" }, label);
    link.addEventListener("click", () => (link.search = `format=${format}&${album.query}`));
    return link;
  };
  const clear = () =>
    confirm("Take all photos off the page? Confirmed ones stay examples in the store.") && album.forget();
  gallery.element.classList.add("gallery");
  gallery.list.element
    .querySelector(".finder")
    .append(
      row(
        order,
        html("a", { class: "button", href: "#review" }, "Review the doubtful"),
        download("Download CSV", "csv"),
        download("RDF", "turtle"),
        action("Clear", clear),
      ),
    );

  const [zone, adding] = [dropZone(), row(uploadButtons())];
  const toolbar = html("div", { class: "toolbar" }, adding, candidatesControl(), confidenceControl());
  const element = html("div", { class: "photos" }, toolbar, progress, zone, gallery.element);

  function arrange() {
    const isEmpty = album.photos.size === 0 && !gallery.element.matches(".reading");
    [zone.hidden, adding.hidden, gallery.element.hidden] = [!isEmpty, isEmpty, isEmpty];
  }
  for (const change of [album.grown, album.answered]) change.listen(arrange);
  album.grown.listen(gallery.list.refresh);
  album.answered.listen(gallery.refresh);
  return {
    element,
    show(id) {
      const shown = gallery.show(id);
      arrange();
      return shown;
    },
  };
}
