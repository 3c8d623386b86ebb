// The photos that the server keeps, with their answers under the user's choice of candidates and confidence.

import { counted } from "../components/figures.js";
import { get, request } from "./api.js";
import { signal } from "./signal.js";
import { store } from "./store.js";
import { complain, toast } from "./toasts.js";

const history = []; // for each confirmation, the photo's id and the class that it had before
let latest;

export const pictureOf = (id) => `api/photos/${id}/picture`;

export const album = {
  photos: new Map(), // by id, in the order of their upload
  review: [], // the ids of those that are not confirmed, doubtful first
  among: null, // how many candidates there are
  choice: JSON.parse(sessionStorage.getItem("choice")) ?? { candidates: [], confidence: null },
  grown: signal(), // there are more photos
  answered: signal(), // any answer may have changed
  remembered: signal(), // there is one more step to undo

  // The choice, as the API takes it. A candidate is { class, label, isUnder }.
  get query() {
    const { candidates, confidence } = this.choice;
    const classes = candidates.map((each) => [each.isUnder ? "under" : "classes", each.class]);
    return new URLSearchParams([...classes, ["confidence", confidence ?? store.status.confidence]]);
  },

  // An answer that a later one overtakes is dropped, and its caller waits for that one.
  refresh() {
    if (!store.isReady) return this.answered.send();
    const asked = (latest = get("api/photos", this.query).then(({ photos, review, candidates }) => {
      if (asked !== latest) return latest;
      Object.assign(this, {
        photos: new Map(photos.map((photo) => [photo.id, photo])),
        review,
        among: candidates,
      });
      return this.answered.send();
    }));
    return asked;
  },

  async choose(change) {
    const earlier = this.choice;
    this.choice = { ...earlier, ...change };
    try {
      await this.refresh();
    } catch (error) {
      if (this.choice.candidates.length > earlier.candidates.length) this.choice = earlier;
      complain(error);
    }
    sessionStorage.setItem("choice", JSON.stringify(this.choice));
  },

  async upload(files) {
    const form = new FormData();
    for (const { file, name } of files) form.append("photos", file, name);
    const { photos, unreadable } = await request("POST", `api/photos?${this.query}`, form);
    const fresh = photos.filter((photo) => !this.photos.has(photo.id));
    for (const photo of photos) this.photos.set(photo.id, photo);
    this.review.push(...fresh.filter((photo) => !photo.confirmed).map((photo) => photo.id));
    await this.grown.send();
    return unreadable;
  },

  // One photo, or all. Those that are examples stay so.
  async forget(id) {
    await request("DELETE", id ? `api/photos/${id}` : "api/photos");
    history.splice(0, Infinity, ...history.filter((step) => id && step.id !== id));
    await this.refresh();
  },

  // Make a photo an example of a { class, label }, or of none.
  async confirm(id, chosen) {
    const { previous, effect } = await teach(id, chosen);
    history.push({ id, previous });
    await this.remembered.send();
    const done = chosen
      ? `Saved as an example of ${chosen.label}.`
      : `No longer an example of ${previous?.label}.`;
    toast(`${done} ${effect}`, { kind: "example", undo: () => this.undo().catch(complain) });
  },

  get canUndo() {
    return history.length > 0;
  },

  // Take back the last confirmation, and give the id of its photo.
  async undo() {
    const last = history.pop();
    if (!last) return null;
    toast(`Undone. ${(await teach(last.id, last.previous)).effect}`, { kind: "example" });
    return last.id;
  },
};

async function teach(id, chosen) {
  const before = album.photos;
  const { previous } = await store.write(
    chosen ? "PUT" : "DELETE",
    `api/photos/${id}/class`,
    chosen && { class: chosen.class },
  );
  await latest; // a poll may have seen the write first
  const hasMoved = (photo) => photo.id !== id && photo.answer?.class !== before.get(photo.id)?.answer?.class;
  const moved = [...album.photos.values()].filter(hasMoved).length;
  return { previous, effect: moved > 0 ? `${counted(moved, "other answer")} changed.` : "" };
}

store.written.listen(() => album.refresh().catch(complain));
