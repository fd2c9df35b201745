// The list of a session's commands.
import { byId, element, fill, keepingEnd, setState } from "./dom.mjs";
import * as output from "./output.mjs";
import { ask } from "./server.mjs";

const list = byId("commands");
let shown = {};
let rows = [];

export async function update(session) {
  const moved = session.id !== shown.id;
  if (moved || session.commands !== shown.commands) {
    const histories = await ask("commands", { session: session.id });
    rows = histories.flatMap(({ key, commands = [], ending }) => [
      ...commands.map((command) => ({ key, ...command })),
      ...(ending ? [{ key, ending }] : []),
    ]);
    if (moved) list.replaceChildren();
    keepingEnd(list, () => fill(list, rows, buildRow));
  }
  shown = session;
  output.update(rows.find(output.isChosen), session.screen);
  rows.forEach((row, i) => refreshRow(list.children[i], row));
}

// forget is for when the page is disconnected, and cannot know whether a command still runs.
export function forget() {
  shown = { id: shown.id };
  rows = rows.map((row) => (row.open ? { ...row, open: false, state: "unknown", label: "Unknown" } : row));
  fill(list, rows, buildRow);
}

function buildRow(row) {
  if (row.ending) return element("li", "ending", row.ending);
  const started = row.started ? new Date(row.started).toLocaleTimeString([], { hourCycle: "h23" }) : "";
  const facts = element("span", "facts", setState(element("span", "state"), row), element("span", "", row.by), element("span", "", started), element("span", "took"));
  const button = element("button", "", element("code", "", row.text), facts);
  button.title = row.cwd ?? "";
  button.addEventListener("click", () => output.open(row));
  return element("li", "", button);
}

function refreshRow(item, row) {
  if (row.ending) return;
  const button = item.firstElementChild;
  const chosen = String(output.isChosen(row));
  if (button.ariaCurrent !== chosen) button.ariaCurrent = chosen;
  const took = button.lastElementChild.lastElementChild;
  if (row.open && row.started) {
    took.textContent = duration(Math.max(Math.floor((Date.now() - Date.parse(row.started)) / 1000), 0), 0);
  } else if (row.seconds && !took.textContent) {
    took.textContent = duration(row.seconds, row.seconds < 10 ? 2 : 0);
  }
}

function duration(seconds, digits) {
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${seconds.toFixed(digits)} s`;
}

// On a narrow window the list comes into view only when it is asked for.
new ResizeObserver(() => (list.scrollTop = list.scrollHeight)).observe(list, { box: "border-box" });
