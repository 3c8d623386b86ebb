// The data holds each class and triple once, and refers to it by position. Views take the things themselves.

export function unpack({ classes, explanations, photos, evaluation, triples, terms, sources }) {
  const labelled = ([label, iri]) => ({ label, iri });
  const triple = (number) => ({
    terms: triples[number].slice(0, 3).map((n) => labelled(terms[n])),
    sources: triples[number].slice(3).map((n) => labelled(sources[n])),
  });
  const branch = ([number, depth, skipped, probability]) => ({
    class: classes[number],
    depth,
    skipped,
    probability,
  });
  const numbered = (number) => classes[number];
  const readers = {
    class: numbered,
    member: numbered,
    answered: numbered,
    triples: (numbers) => numbers.map(triple),
    imscs: (pairs) => pairs.map(([number, weight]) => ({ class: classes[number], weight })),
    tree: (rows) => rows.map(branch),
    probabilities: (rows) => rows.map(branch),
  };
  function read(value, key) {
    if (value === null) return null;
    if (readers[key]) return readers[key](value);
    if (typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map((each) => read(each));
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, read(each, name)]));
  }
  return { classes, ...read({ explanations, photos, evaluation }) };
}
