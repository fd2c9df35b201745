// The list of a session's commands. It is one stop for Tab, and the arrows move within it.
import { atEnd, byId, element, fill, place, setState, setText } from "./dom.mjs";
import * as output from "./output.mjs";
import { ask } from "./server.mjs";

const list = byId("commands");
const onlyFailures = byId("failures");
let session = "";
let revision = null; // of rows; null until they have loaded, and 0 until the session has been reached
let rows = [];
let following = true; // the list is scrolled to its end, and stays there

// turnTo takes another session's commands away.
export function turnTo(id) {
  if (id === session) return;
  [session, revision, rows, following] = [id, null, [], true];
  draw();
}

export async function update({ id, commands: latest, screen }) {
  turnTo(id);
  if (latest !== revision) {
    const histories = await ask("commands", { session: id });
    if (id !== session) return;
    revision = latest;
    rows = histories.flatMap(({ key, commands = [], ending }) => [
      ...commands.map((command) => ({ key, ...command })),
      ...(ending ? [{ key, ending }] : []),
    ]);
    draw();
  }
  output.update(rows.find(output.isChosen), screen);
  for (const item of list.children) refreshItem(item);
}

// forget is for when the page is disconnected, and cannot know whether a command still runs.
export function forget() {
  revision = null;
  rows = rows.map((row) => (row.open ? { ...row, open: false, state: "unknown", label: "Unknown" } : row));
  draw();
  output.forget(rows.find(output.isChosen));
}

function draw() {
  const listed = onlyFailures.checked ? rows.filter((row) => row.state === "failed") : rows;
  list.dataset.empty = !revision ? "" : onlyFailures.checked ? "None has failed." : "None yet.";
  fill(list, listed, buildItem, ({ key, id }) => `${key} ${id}`);
  listed.forEach((row, i) => describe(list.children[i], row));
  if (!list.contains(document.activeElement)) setTabStop(buttons().at(-1));
  keepEnd();
}

function buildItem({ ending }) {
  if (ending) return element("li", "ending", ending);
  const facts = element("span", "facts", ...["state", "by", "host", "started", "took"].map((name) => element("span", name)));
  const button = element("button", "", element("code"), facts);
  const item = element("li", "", button);
  button.tabIndex = -1;
  // A click that a key made has no count.
  button.addEventListener("click", ({ detail }) => output.open(item.row, detail ? null : button));
  return item;
}

function describe(item, row) {
  if (row.ending || JSON.stringify(row) === JSON.stringify(item.row)) return;
  item.row = row;
  item.title = place(row);
  setText(item.querySelector("code"), row.text);
  setState(item.querySelector(".state"), row);
  setText(item.querySelector(".by"), row.by);
  setText(item.querySelector(".host"), row.host ?? "");
  setText(item.querySelector(".started"), row.started ? new Date(row.started).toLocaleTimeString([], { hourCycle: "h23" }) : "");
  setText(item.querySelector(".took"), row.seconds ? duration(row.seconds, row.seconds < 10 ? 2 : 0) : "");
  refreshItem(item);
}

// refreshItem shows what changes while the command's row does not.
function refreshItem({ row, firstElementChild: button }) {
  if (!row) return;
  const chosen = String(output.isChosen(row));
  if (button.ariaCurrent !== chosen) button.ariaCurrent = chosen;
  if (row.open && row.started) {
    setText(button.querySelector(".took"), duration(Math.max(Math.floor((Date.now() - Date.parse(row.started)) / 1000), 0), 0));
  }
}

function duration(seconds, digits) {
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${seconds.toFixed(digits)} s`;
}

const buttons = () => [...list.querySelectorAll("button")];

function setTabStop(button) {
  list.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  button?.setAttribute("tabindex", 0);
}

function keepEnd() {
  if (following) list.scrollTop = list.scrollHeight;
}

list.addEventListener("focusin", ({ target }) => setTabStop(target.closest("button")));
list.addEventListener("keydown", (event) => {
  const all = buttons();
  const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -all.length, End: all.length }[event.key];
  if (!by) return;
  all[Math.max(Math.min(all.indexOf(event.target) + by, all.length - 1), 0)]?.focus();
  event.preventDefault();
});
let lastTop = 0;
list.addEventListener("scroll", () => {
  // This event comes late, when the list may have grown, so only a move upwards is the reader's leaving the end.
  following = atEnd(list) || (following && list.scrollTop >= lastTop);
  lastTop = list.scrollTop;
});
onlyFailures.addEventListener("change", () => {
  following = true;
  draw();
});
// A notice makes the list shorter, and on a narrow window it has no size until it is asked for.
new ResizeObserver(keepEnd).observe(list, { box: "border-box" });
