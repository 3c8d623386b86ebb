// The report's photos, which are numbered from 1.

function photosSection() {
  const items = report.photos.map(({ answer, name }, position) => ({
    id: `${position + 1}`,
    label: answer,
    names: [name],
  }));

  function open(id) {
    const photo = items.some((item) => item.id === id) && report.photos[id - 1];
    if (!photo)
      return missing(`This report has no photo “${id}”`, note(`It has ${counted(items.length, "photo")}.`));
    return { title: photo.name, content: photoView(photo) };
  }

  const home = () => ({ ...open("1"), title: "Photos" });
  const entry = ({ id, label, names }) => entryOf(label, names, report.photos[id - 1].picture);
  // With one thing to read, a phone need not show the list first.
  const start = items.length === 1 ? addressOf("photos", 1) : null;
  return { ...browser({ name: "photos", find: findAmong(items), entry, open, home }), start };
}
