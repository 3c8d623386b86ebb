// A search box over a list of links, which is one stop for Tab, and in which the arrow keys move.

import { button, html, redraw } from "./dom.js";
import { addressOf } from "./router.js";

const PAGE = 100; // entries drawn at a time

// `find(query, count)` gives { items, total, summary }, now or later. `entry(item)` draws one.
// `onenter(link)` is called for Enter in the search box.
export function searchList({ name, find, entry, onenter }) {
  const input = html("input", {
    type: "search",
    placeholder: `Search ${name}`,
    "aria-label": `Search ${name}`,
  });
  const status = html("p", { class: "note", role: "status" });
  const list = html("ul");
  const more = button("Show more", () => refresh(count + PAGE), { class: "more", hidden: true });
  const scroller = html("div", { tabindex: -1 }, list, more);
  const element = html("aside", {}, html("div", { class: "finder" }, input, status), scroller);
  const links = () => [...list.querySelectorAll("a")];
  let [count, scrolled, latest, chosen, rows] = [PAGE, 0, null, null, new Map()];

  // Rows that have not changed stay, with their focus and their loaded pictures.
  function draw(items) {
    const focused = list.contains(document.activeElement) && document.activeElement.hash;
    const row = (item) => html("li", {}, html("a", { href: addressOf(name, item.id) }, entry(item)));
    const keyed = items.map((item) => [JSON.stringify(item), item]);
    rows = new Map(keyed.map(([content, item]) => [content, rows.get(content) ?? row(item)]));
    const wanted = new Set(rows.values());
    for (const old of [...list.children]) if (!wanted.has(old)) old.remove();
    for (const [position, each] of [...wanted].entries()) {
      if (each !== list.children[position]) list.insertBefore(each, list.children[position]);
    }
    mark();
    if (focused)
      links()
        .find((link) => link.hash === focused)
        ?.focus({ preventScroll: true });
  }

  function mark() {
    const current = links().find((link) => link.hash === chosen);
    for (const [position, link] of links().entries()) {
      link.ariaCurrent = link === current ? "true" : null;
      link.tabIndex = (current ? link === current : position === 0) ? 0 : -1;
    }
  }

  function refresh(wanted = count) {
    count = wanted;
    const show = ({ items, total, summary }) => {
      if (asked !== latest) return;
      redraw(status, summary);
      draw(items);
      more.hidden = items.length >= total;
    };
    const failed = (error) => ({ items: [], total: 0, summary: error.message });
    const asked = (latest = Promise.resolve(find(input.value, count)).catch(failed).then(show));
    return asked;
  }

  function searchFor(query = input.value) {
    input.value = query;
    scroller.scrollTop = scrolled = 0;
    return refresh(PAGE);
  }

  function move(event) {
    const all = links();
    const columns = all.filter((link) => link.offsetTop === all[0].offsetTop).length;
    const from = all.indexOf(event.target);
    const steps =
      from < 0 ? { ArrowDown: 1 } : { ArrowDown: columns, ArrowUp: -columns, ArrowRight: 1, ArrowLeft: -1 };
    if (!steps[event.key] || event.altKey || event.metaKey || (from < 0 && event.target !== input)) return;
    event.preventDefault();
    const to = from + steps[event.key];
    (to < 0 ? input : (all[to] ?? (more.hidden ? all.at(-1) : more)))?.focus();
  }

  input.addEventListener("input", () => searchFor());
  input.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter") return;
    await latest;
    if (list.firstChild) onenter(links()[0]);
  });
  element.addEventListener("keydown", move);
  list.addEventListener("focusin", ({ target }) =>
    links().forEach((link) => (link.tabIndex = link === target ? 0 : -1)),
  );
  scroller.addEventListener("scroll", () => element.offsetParent && (scrolled = scroller.scrollTop));

  // Mark the entry at an address. The list has lost its place if it was off the page.
  async function choose(address) {
    chosen = address;
    await (latest ?? refresh());
    mark();
    scroller.scrollTop = scrolled;
  }
  return { element, choose, refresh: () => refresh(), searchFor };
}
