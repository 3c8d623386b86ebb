// The address names what is shown, as in #classes/n02126139. Back returns to the reader's place.

import { html, isTyping, note, redraw } from "./dom.js";

const places = new Map(); // by address: how far the page was scrolled, and what was unfolded
let isFollowingLink = false;

export const addressOf = (name, id) => (id == null ? `#${name}` : `#${name}/${encodeURIComponent(id)}`);
export const article = (...content) => html("article", { tabindex: -1 }, content);

export function go(address) {
  isFollowingLink = address !== location.hash;
  location.hash = address;
}

// Show the present address anew.
export const reroute = () => dispatchEvent(new Event("hashchange"));

function parse(address) {
  const [name, ...rest] = address.slice(1).split("/");
  try {
    return [name, decodeURIComponent(rest.join("/")) || null];
  } catch {
    return [name, rest.join("/")]; // typed by hand, with a bare % in it
  }
}

const folds = () => [...document.querySelectorAll("main details")];
const currentPlace = () => ({ top: scrollY, unfolded: folds().map((fold) => fold.open) });

function returnTo({ top, unfolded }) {
  folds().forEach((fold, position) => (fold.open = unfolded[position] ?? fold.open));
  scrollTo(0, top);
}

// Draw something again, and leave the reader where they were.
export function inPlace(draw) {
  const place = currentPlace();
  draw();
  returnTo(place);
}

// Each section is { element, show(id), start }. `show` may be slow, and gives the title of what it drew.
export function startRouter(sections) {
  const main = document.querySelector("main");
  const site = document.title;
  const names = Object.keys(sections);
  const tabs = names.map((name) => html("a", { href: addressOf(name) }, name));
  const nowhere = {
    element: article(
      html("h1", {}, "Nothing is here"),
      note(names.length > 0 ? "Choose a section above." : "There is nothing to show."),
    ),
    show: () => "Not found",
  };
  let shown;

  async function route() {
    const address = location.hash || (sections[names[0]]?.start ?? addressOf(names[0]));
    const [name, id] = parse(address);
    const current = names.includes(name) ? sections[name] : nowhere;
    if (shown) places.set(shown, currentPlace());
    const place = isFollowingLink && id ? null : places.get(address);
    [shown, isFollowingLink] = [null, false];
    tabs.forEach((tab, position) => (tab.ariaCurrent = names[position] === name ? "page" : null));
    if (!current.element.isConnected) redraw(main, current.element);
    const asked = location.hash;
    const title = await current.show(id);
    if (asked !== location.hash) return; // the reader has moved on
    shown = address;
    document.title = `${title} · ${site}`;
    returnTo(place ?? { top: 0, unfolded: [] });
  }

  history.scrollRestoration = "manual";
  document.querySelector("nav").append(...tabs);
  addEventListener("hashchange", route);
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault(); // in a notebook's frame, the link would lead to the notebook's own address
    go(link.getAttribute("href"));
  });
  addEventListener("keydown", (event) => {
    const input = main.querySelector("input[type=search]");
    if (event.key !== "/" || !input || isTyping(event)) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
  route();
}
