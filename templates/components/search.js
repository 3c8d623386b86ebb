// Find items by their `label`, other `names` and `more` text, whatever the case, accents and punctuation.
// A report has no server, so it cannot ask kgzsl/store/catalogue.py, which ranks the store's classes alike.

const PLURALS = [
  [/s$/, ""],
  [/es$/, ""],
  [/ies$/, "y"],
  [/ves$/, "f"],
  [/ves$/, "fe"],
  [/ice$/, "ouse"],
  [/eese$/, "oose"],
];

const plain = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}'‘’ʼ`]/gu, "")
    .toLowerCase()
    .replace(/[\s_\p{Pd}]+/gu, " ")
    .trim();

const keys = new WeakMap();
function keysOf(item) {
  if (!keys.has(item)) {
    const names = [item.label, ...item.names].map(plain);
    keys.set(item, { label: names[0], names, text: `${names.join(" ")} ${plain(item.more ?? "")}` });
  }
  return keys.get(item);
}

// A query as typed, and as what it may be the plural of.
function formsOf(query) {
  const typed = plain(query);
  const singulars = PLURALS.map(([ending, singular]) => typed.replace(ending, singular));
  return [...new Set([typed, ...singulars])].filter(Boolean);
}

const startsWord = (text, form) => ` ${text}`.includes(` ${form}`);
const holdsWords = (text, form) => form.split(" ").every((word) => text.includes(word));

// The ways to match, the best first.
const EXACT = [({ label }, form) => label === form, ({ names }, form) => names.includes(form)];
const PARTIAL = [
  ({ label }, form) => ` ${label} `.includes(` ${form} `),
  ({ names }, form) => names.some((name) => startsWord(name, form)),
  ({ names }, form) => holdsWords(names.join(" "), form),
  ({ text }, form) => holdsWords(text, form),
];

function tiers(items, query, matches) {
  const tests = matches.flatMap((match) => formsOf(query).map((form) => (item) => match(keysOf(item), form)));
  const found = tests.map(() => []);
  for (const item of items) found[tests.findIndex((test) => test(item))]?.push(item);
  return found;
}

export const search = (items, query) =>
  plain(query) ? tiers(items, query, [...EXACT, ...PARTIAL]).flat() : items;

// The items that have exactly this name.
export const called = (items, name) => tiers(items, name, EXACT).find((tier) => tier.length > 0) ?? [];

// A list's `find` for items that are all at hand.
export const findAmong = (items) => (query, count) => {
  const found = search(items, query);
  const summary = `${found.length.toLocaleString("en")} of ${items.length.toLocaleString("en")}`;
  return { items: found.slice(0, count), total: found.length, summary };
};
