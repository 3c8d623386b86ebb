// Send photos a few at a time, so that answers appear as they come.

import { button, html, redraw } from "../components/dom.js";
import { counted } from "../components/figures.js";
import { go } from "../components/router.js";
import { album } from "./album.js";
import { fileButton } from "./controls.js";
import { chosenFiles, droppedFiles, photosAmong } from "./files.js";
import { store } from "./store.js";
import { complain, toast } from "./toasts.js";

const AT_ONCE = 3; // three of the largest photos still fit in one request
const waiting = [];
let [done, total, failures] = [0, 0, []];

const meter = html("progress", { "aria-label": "Photos answered" });
const count = html("span", { class: "note" });
const running = html(
  "div",
  { class: "row", hidden: true },
  meter,
  count,
  button("Stop", () => (waiting.length = 0)),
);
const failed = html("div");
export const progress = html("div", { class: "progress" }, running, failed);

export const isUploading = () => total > 0;

function dismiss() {
  failures = [];
  draw();
}

function draw() {
  running.hidden = !isUploading();
  Object.assign(meter, { max: total || 1, value: done });
  if (done === 0) meter.removeAttribute("value"); // the first answer may wait for the model to load
  redraw(count, `${done.toLocaleString("en")} of ${counted(total, "photo")}`);
  redraw(
    failed,
    failures.length > 0 &&
      html(
        "details",
        { class: "notice", open: failures.length < 4 && "" },
        html("summary", {}, `${counted(failures.length, "file")} left out`),
        html(
          "ul",
          {},
          failures.map((cause) => html("li", {}, cause)),
        ),
        button("Dismiss", dismiss),
      ),
  );
}

async function send(files) {
  const limit = store.status.limits.photo_bytes;
  const large = files.filter(({ file }) => file.size > limit);
  failures.push(...large.map(({ name }) => `${name} is over ${limit / 1e6} MB. Scale it down.`));
  const fitting = files.filter((each) => !large.includes(each));
  if (fitting.length > 0) failures.push(...(await album.upload(fitting)).map(({ detail }) => detail));
}

async function drain() {
  try {
    while (waiting.length > 0) {
      const files = waiting.splice(0, AT_ONCE);
      await send(files);
      done += files.length;
      draw();
    }
  } catch (error) {
    complain(new Error(`${counted(total - done, "photo")} got no answer. ${error.message}`));
  }
  [waiting.length, done, total] = [0, 0, 0];
  draw();
  await album.refresh().catch(complain);
}

function add(files) {
  if (!store.isReady) return toast("Photos need classes and a run first.");
  const photos = photosAmong(files).sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  if (photos.length < files.length)
    toast(`Passed over ${counted(files.length - photos.length, "file")} that cannot be photos.`);
  if (photos.length === 0) return;
  const isIdle = !isUploading();
  if (isIdle) failures = [];
  waiting.push(...photos);
  total += photos.length;
  draw();
  go("#photos");
  if (isIdle) drain();
}

export const uploadButtons = () => [
  fileButton("Add photos", (files) => add(chosenFiles(files)), {
    class: "primary",
    multiple: "",
    accept: "image/*,.heic,.heif",
  }),
  fileButton("Add a folder", (files) => add(chosenFiles(files)), { webkitdirectory: "" }),
];

// Anywhere on the page.
export function takeDropsAndPastes() {
  const hasFiles = (transfer) => transfer.types.includes("Files");
  const highlight = (isOver) => document.body.classList.toggle("dropping", isOver);
  addEventListener("dragover", (event) => {
    if (!hasFiles(event.dataTransfer)) return;
    event.preventDefault();
    highlight(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
  addEventListener("dragstart", (event) => event.target.closest?.("img, a") && event.preventDefault()); // not its own thumbnails
  addEventListener("drop", (event) => {
    highlight(false);
    if (!hasFiles(event.dataTransfer)) return;
    event.preventDefault();
    droppedFiles(event.dataTransfer).then(add, complain);
  });
  addEventListener("paste", (event) => {
    const isForField =
      event.target.matches?.("input, textarea") && event.clipboardData.types.includes("text/plain");
    if (hasFiles(event.clipboardData) && !isForField) add(chosenFiles(event.clipboardData.files));
  });
}
