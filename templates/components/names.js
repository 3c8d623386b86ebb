// How a class is named and linked to.

import { html } from "./dom.js";
import { addressOf } from "./router.js";

export const toneOf = ({ seen }) => (seen ? "seen" : "unseen");

// The qualifier tells a class from its namesakes.
export const nameOf = ({ label, qualifier }) => [label, qualifier && html("small", {}, ` (${qualifier})`)];
export const classLink = (each) => html("a", { href: addressOf("classes", each.id) }, nameOf(each));
