// A photo under a heat map.

import { html } from "./dom.js";

// From dark blue where the heat is least, through red, to yellow where it is most.
function heatLayer(heat) {
  const canvas = html("canvas", { width: heat[0].length, height: heat.length, "aria-hidden": true });
  const context = canvas.getContext("2d");
  const [least, most] = [Math.min(...heat.flat()), Math.max(...heat.flat())];
  const floor = most > 0 ? Math.max(least, 0) : least;
  heat.forEach((cells, y) =>
    cells.forEach((value, x) => {
      const warmth = Math.max(value - floor, 0) / (most - floor || 1);
      context.fillStyle = `oklch(${0.2 + 0.7 * warmth} ${0.1 + 0.1 * warmth} ${270 + 180 * warmth})`;
      context.fillRect(x, y, 1, 1);
    }),
  );
  return canvas;
}

// A tile for each { heat, caption } that has a map. A flat one points nowhere.
export function heatMaps(picture, maps) {
  const tile = ({ heat, caption }) =>
    html(
      "figure",
      {},
      html("div", {}, html("img", { src: picture, alt: "Heat map" }), heatLayer(heat)),
      html("figcaption", {}, caption),
    );
  const tiles = maps.filter(({ heat }) => new Set(heat.flat()).size > 1).map(tile);
  return tiles.length > 0 && html("div", { class: "maps" }, tiles);
}
