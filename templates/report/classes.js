// The report's classes.

const explained = new Map(report.explanations.map((each) => [each.class, each]));

// For each seen class, the { class, weight } of those that draw on it.
const borrowers = new Map(report.classes.map((each) => [each, []]));
for (const { class: borrower, imscs } of report.explanations) {
  for (const { class: seen, weight } of imscs) borrowers.get(seen).push({ class: borrower, weight });
}

function lending(loans) {
  const row = ({ class: borrower, weight }) => ({
    name: classLink(borrower),
    to: weight ?? 0,
    text: weight === null ? "" : fixed(weight),
  });
  return section(
    "Classes that draw on it",
    note("It is one of their impressive seen classes (IMSCs): they are recognised in part from its photos."),
    bars(loans.toSorted((a, b) => b.weight - a.weight).map(row)),
  );
}

function classView(each) {
  const [explanation, loans] = [explained.get(each), borrowers.get(each)];
  const silence = each.seen ? "No class of this report draws on it." : "This report does not explain it.";
  return [
    classHeading(each),
    explanation && explanationView(explanation),
    loans.length > 0 && lending(loans),
    !explanation && loans.length === 0 && html("p", { class: "prose" }, silence),
  ];
}

function classesSection() {
  const items = report.classes
    .toSorted((a, b) => explained.has(b) - explained.has(a) || a.label.localeCompare(b.label))
    .map((each) => ({
      id: each.id,
      label: each.label,
      names: [...each.synonyms, each.id],
      more: each.gloss,
      class: each,
    }));

  // An address may give a name in place of an id.
  function open(id) {
    const exact = items.find((item) => item.id === id);
    const matches = exact ? [exact] : called(items, id);
    if (matches.length === 1) return { title: matches[0].label, content: classView(matches[0].class) };
    const others = matches.length > 0 ? matches : search(items, id).slice(0, 10);
    return missing(
      matches.length > 0 ? `Several classes are called “${id}”` : `This report has no class “${id}”`,
      html(
        "ul",
        { class: "choices" },
        others.map((item) => html("li", {}, classLink(item.class), note(item.more))),
      ),
    );
  }

  const home = () => ({
    title: "Classes",
    content: [
      html("h1", {}, "Classes"),
      html("p", { class: "gloss" }, "Choose one to read how it is recognised."),
      glossary(),
    ],
  });
  const entry = (item) => entryOf(nameOf(item.class), item.more);
  const start = explained.size === 1 ? addressOf("classes", items[0].id) : null;
  return { ...browser({ name: "classes", find: findAmong(items), entry, open, home }), start };
}
