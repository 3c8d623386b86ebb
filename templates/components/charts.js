// Bar charts. A tone is the CSS class that gives a colour.

import { html } from "./dom.js";
import { fixed, signed } from "./figures.js";

export const key = (tone, text) => html("span", { class: "key" }, html("i", { class: tone }), text);

// A bar between two shares of its track.
export function bar(from, to, tone) {
  const style = `margin-left:${100 * Math.min(from, to)}%;width:${100 * Math.abs(to - from)}%`;
  return html("span", { class: "track" }, html("span", { class: `bar ${tone}`, style }));
}

// A chart with a row for each { name, from, to, text, tone }. Its axis reaches `full` at least.
export function bars(rows, full = 0) {
  const ends = rows.flatMap((row) => [row.from ?? 0, row.to]);
  const low = Math.min(0, ...ends);
  const span = Math.max(full, ...ends) - low || 1;
  const line = ({ name, from = 0, to, text, tone = "seen" }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      html("td", {}, bar((from - low) / span, (to - low) / span, tone)),
      html("td", { class: "figure" }, text),
    );
  return html("table", { class: "bars" }, html("tbody", {}, rows.map(line)));
}

// Each { name, amount, tone } laid end to end, so that they visibly add up to their total.
export function waterfall(parts, total) {
  let sum = 0;
  const steps = parts.map(({ name, amount, tone }) => ({
    name,
    from: sum,
    to: (sum += amount),
    text: signed(amount),
    tone,
  }));
  const chart = bars([...steps, { name: total, to: sum, text: fixed(sum), tone: "total" }]);
  chart.classList.add("sum");
  return chart;
}
