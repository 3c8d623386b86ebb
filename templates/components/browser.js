// A section of the page: a searchable list beside the chosen item, which is drawn only once it is chosen.

import { html, redraw } from "./dom.js";
import { searchList } from "./list.js";
import { addressOf, article, inPlace } from "./router.js";

export const missing = (heading, ...advice) => ({
  title: "Not found",
  content: [html("h1", {}, heading), advice],
});
const refusal = (error) => missing("This cannot be shown", html("p", { class: "prose" }, error.message));

// `open(id)` gives the { title, content } of an item, now or later, and `home()` what stands there with none chosen.
// The other options are the list's.
export function browser({ name, open, home, ...options }) {
  const detail = article();
  const onenter = (link) => {
    detail.focus({ preventScroll: true });
    link.click();
  };
  const list = searchList({ name, onenter, ...options });
  const element = html("div", { class: "browser" }, list.element, detail);
  const back = () => html("a", { class: "back", href: addressOf(name) }, `← All ${name}`);
  let chosen, latest;

  async function draw(keep = (change) => change()) {
    const asked = (latest = Promise.resolve(chosen ? open(chosen) : home()).catch(refusal));
    const { title, content } = await asked;
    if (asked === latest) {
      const hadFocus = detail.contains(document.activeElement);
      keep(() => redraw(detail, chosen && back(), content));
      if (hadFocus) detail.focus({ preventScroll: true });
      detail.ariaBusy = null;
    }
    return title;
  }

  async function show(id) {
    const wasChosen = chosen;
    chosen = id;
    element.classList.toggle("reading", Boolean(id));
    detail.ariaBusy = "true";
    const [title] = await Promise.all([draw(), list.choose(id && addressOf(name, id))]);
    // Focus that went with the old view moves to the new one.
    if (
      wasChosen !== undefined &&
      (document.activeElement === document.body || !document.activeElement.offsetParent)
    ) {
      const entry = !id && wasChosen && list.element.querySelector(`a[href="${addressOf(name, wasChosen)}"]`);
      (entry || detail).focus({ preventScroll: true });
    }
    return title;
  }

  // Off the page, the item is drawn when it is next shown.
  const refresh = () => Promise.all([list.refresh(), element.isConnected && draw(inPlace)]);
  return { element, list, show, refresh };
}

// A list's usual entry.
export const entryOf = (name, hint, picture) => [
  picture && html("img", { src: picture, alt: "", loading: "lazy" }),
  html("span", { class: "words" }, html("b", {}, name), html("small", {}, hint)),
];
