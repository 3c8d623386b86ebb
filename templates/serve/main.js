// Start the page, and keep it in step with the store.

import { html, isTyping, redraw } from "../components/dom.js";
import { counted } from "../components/figures.js";
import { startRouter } from "../components/router.js";
import { album } from "./album.js";
import { classesSection } from "./classes.js";
import { photosSection } from "./photos.js";
import { querySection } from "./query.js";
import { reviewSection } from "./review.js";
import { once } from "./setup.js";
import { store } from "./store.js";
import { complain } from "./toasts.js";
import { isUploading, takeDropsAndPastes } from "./uploads.js";

const POLL = 2000; // milliseconds between looks at the store, which other processes may write to
const banner = document.querySelector("body > .notice");

function describeRun() {
  const { run, classes, read_only: isReadOnly } = store.status;
  const size = counted(run ? run.seen + run.unseen : classes, "class", "es");
  const photos = run?.seen > 0 && `${run.seen.toLocaleString("en")} with photos`;
  const line = [run?.name, size, photos, isReadOnly && "read-only"].filter(Boolean).join(" · ");
  redraw(
    document.querySelector(".run"),
    html("span", { title: run?.backbone }, line),
    " · ",
    html("a", { href: "docs" }, "API"),
  );
}

function warn(text) {
  banner.hidden = !text;
  if (banner.textContent !== text) banner.textContent = text;
}

// Whether the server answered.
async function look() {
  try {
    await store.check();
  } catch (error) {
    return warn(error.message);
  }
  const stale = store.status.run?.stale ?? [];
  warn(
    stale.length > 0
      ? `This run is stale: ${stale.join(", ")} changed after it was trained. kgzsl train makes a fresh one.`
      : "",
  );
  return true;
}

const pause = () => new Promise((resume) => setTimeout(resume, POLL));

function pressShortcut(event) {
  if (
    isTyping(event) ||
    event.repeat ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    document.querySelector("dialog")
  )
    return;
  const target = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (each) => each.ariaKeyShortcuts === event.key,
  );
  if (!target?.offsetParent || target.closest("[inert], [aria-busy]")) return;
  event.preventDefault();
  target.focus();
  target.click();
}

while (!(await look())) await pause();
await album.refresh().catch(complain);
describeRun();
store.written.listen(describeRun);
takeDropsAndPastes();
addEventListener("keydown", pressShortcut);
addEventListener("unhandledrejection", (event) => complain(event.reason));

const [hasRun, hasClasses] = [() => store.isReady, () => store.status.state !== "empty"];
startRouter({
  photos: once(hasRun, photosSection),
  review: once(hasRun, reviewSection),
  classes: once(hasClasses, classesSection),
  query: once(hasClasses, querySection),
});

for (;;) {
  await pause();
  if (document.hidden || !(await look())) continue;
  // Another tab has added photos, or the server has started anew.
  if (store.isReady && !isUploading() && store.status.photos !== album.photos.size)
    await album.refresh().catch(() => {});
}
