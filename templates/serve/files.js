// The files that a user drops, pastes or chooses, each as { file, name }.

// A folder also holds what nobody meant as a photo. Browsers know no type for some formats, such as HEIC.
const isNoPhoto = ({ file, name }) =>
  name.includes("/") && (/(^|\/)\./.test(name) || /^(?!image\/)./.test(file.type));

export const photosAmong = (files) => files.filter((each) => !isNoPhoto(each));

export const chosenFiles = (files) =>
  [...files].map((file) => ({ file, name: file.webkitRelativePath || file.name }));

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const [reader, children] = [entry.createReader(), []];
  const readSome = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await readSome(); some.length > 0; some = await readSome()) children.push(...some);
  return (await Promise.all(children.map(filesUnder))).flat();
}

export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const hasFolder = entries.some((entry) => entry.isDirectory);
  return hasFolder ? (await Promise.all(entries.map(filesUnder))).flat() : chosenFiles(transfer.files);
}
