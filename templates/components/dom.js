// Build elements. Strings become text nodes, so nothing from the store is ever read as markup.

const present = (children) => children.flat(Infinity).filter(Boolean);

// An attribute that is a function listens to the event of its name. False and null are left out.
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (name === "style")
      element.style.cssText = value; // the server's policy forbids the attribute
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const redraw = (element, ...children) => element.replaceChildren(...present(children));

export const note = (...text) => html("p", { class: "note" }, text);
export const section = (title, ...content) => html("section", {}, html("h2", {}, title), content);
export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);
export const isTyping = (event) => event.target.matches("textarea, select, input:not([type=range])");
