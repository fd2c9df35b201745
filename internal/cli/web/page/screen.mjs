// A session's history and screen. It keeps up with the live end until the reader scrolls back or
// selects text, and then stands still, so that no flood can take their place away.
import { atEnd, byId, element, fill, hasSelection, scrollByKey } from "./dom.mjs";
import { ask } from "./server.mjs";

// Sizes are in pixels. Lines wrap below the smallest font; a full-screen program's grid cannot, and scrolls.
const largestFont = 28;
const smallestFont = 12;
const smallestGridFont = 7;
// A character's width and a line's height, for a font of size 1.
const cellWidth = 0.605;
const cellHeight = 1.25;
const margins = 40;

const view = byId("screen");
let session = "";
let shown = null; // the last drawing
let history = null; // while the reader is scrolled back, resolves when all earlier lines are there
let pressed = false;
let lastTop = 0;

const isHeld = () => history !== null;
export const isBeingRead = () => isHeld() || pressed || hasSelection(view);

// turnTo takes another session's screen away. emptyText stands in its place until this one's has loaded.
export function turnTo(id, emptyText = "") {
  view.dataset.empty = emptyText;
  if (id === session) return;
  [session, shown] = [id, null];
  view.replaceChildren();
  resume();
}

export async function update({ id, screen: revision }) {
  turnTo(id);
  const behind = shown?.revision !== revision;
  byId("resume").hidden = !isHeld() && !(behind && hasSelection(view));
  if (!behind || isBeingRead()) return;
  const drawing = await ask("screen", { session: id });
  noteScroll();
  if (id !== session || isBeingRead()) return;
  draw(drawing);
  settle();
}

function draw(drawing) {
  shown = drawing;
  view.classList.toggle("grid", drawing.grid);
  fill(view, drawing.lines.map((line, i) => ({ number: drawing.first + i, ...line })), buildLine);
}

function buildLine({ spans = [], ending }) {
  if (ending) return element("div", "ending", ending);
  // A browser leaves an empty element out of what it copies.
  return element("div", "", ...(spans.length ? spans.map(buildSpan) : [element("br")]));
}

function buildSpan({ text, colour = "", background = "", classes = "" }) {
  if (!colour && !background && !classes) return text;
  const span = element("span", classes, text);
  span.style.color = colour;
  span.style.backgroundColor = background;
  return span;
}

// settle fits the font to the window, and brings the newest line into view. Either would move a reader's place.
function settle() {
  if (!shown || !view.offsetWidth || isHeld()) return;
  const { cols, rows, grid } = shown;
  const fitting = Math.min((view.offsetWidth - margins) / cols / cellWidth, (view.offsetHeight - margins / 2) / rows / cellHeight);
  const size = Math.max(Math.min(fitting, largestFont), grid ? smallestGridFont : smallestFont);
  view.style.fontSize = `${Math.floor(size * 4) / 4}px`;
  if (!grid || lastTop === 0) showNewest();
  lastTop = view.scrollTop;
}

// A grid has blank rows at its bottom, which are no news.
function showNewest() {
  const last = shown.grid && [...view.children].findLast((line) => line.textContent.trim());
  view.scrollTop = last ? last.offsetTop + last.offsetHeight - view.clientHeight : view.scrollHeight;
}

function hold() {
  if (isHeld() || !shown || shown.grid || view.scrollHeight <= view.clientHeight) return;
  byId("resume").hidden = false;
  history = loadHistory();
}

async function loadHistory() {
  const held = shown;
  if (held.first === 0) return;
  const whole = await ask("history", { session, revision: held.revision }).catch(() => null); // the page says when it is disconnected
  if (!whole || shown !== held || !isHeld()) return;
  const fromEnd = view.scrollHeight - view.scrollTop;
  draw(whole);
  view.scrollTop = view.scrollHeight - fromEnd;
  lastTop = view.scrollTop;
}

function resume() {
  history = null;
  byId("resume").hidden = true;
  settle();
}

function backToLive() {
  if (hasSelection(view)) getSelection().removeAllRanges();
  resume();
}

function noteScroll() {
  if (!view.offsetWidth) return;
  const top = view.scrollTop;
  if (top < lastTop && !atEnd(view)) hold();
  if (top > lastTop && atEnd(view) && isHeld()) resume();
  lastTop = top;
}

export function press(key) {
  const scrolls = scrollByKey(view, key);
  noteScroll();
  if (key === "End" || key === "Escape") backToLive();
  if (key === "Home") history?.then(() => isHeld() && (view.scrollTop = 0));
  return scrolls;
}

byId("resume").addEventListener("click", backToLive);
view.addEventListener("scroll", noteScroll);
// A wheel's first step may be too small to tell from the end, and the next drawing would undo it.
view.addEventListener("wheel", ({ deltaY, ctrlKey }) => deltaY < 0 && !ctrlKey && hold(), { passive: true });
// Lines stand still under a finger, and under a mouse that is selecting them.
for (const type of ["mousedown", "touchstart"]) view.addEventListener(type, ({ button }) => (pressed = !button), { passive: true });
for (const type of ["mouseup", "touchend", "touchcancel", "dragend", "blur"]) addEventListener(type, () => (pressed = false));
new ResizeObserver(settle).observe(view, { box: "border-box" });
