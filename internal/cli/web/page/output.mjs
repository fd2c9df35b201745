// One command's whole output, to read, search and copy.
import { atEnd, byId, element, hasSelection, place, scrollByKey, setState, setText } from "./dom.mjs";
import { request } from "./server.mjs";

// Output can be 32 MiB, so it is cut into blocks, and the browser lays out only those in view.
const blockLength = 16384;
// A browser cannot scroll through more than about 16 million pixels, so the view holds one part of the blocks.
const partRows = 250000;
// How many characters a row is taken to hold, which is about right for a phone.
const rowLength = 40;
const reloadGap = 1000;
const unreachable = "Not loaded, since termbridge watch is not answering.";

const view = byId("output");
const search = byId("search");
let chosen = null; // the command, and how far its output is loaded
let text = "";
let blocks = []; // each has its text, its count of lines, the number of its first line, and its part
let part = 0;
let matches = []; // for each block, how many it has
let current = 0;

export const isOpen = () => chosen !== null;
export const isChosen = (row) => isOpen() && row.key === chosen.key && row.id === chosen.id;
const lastPart = () => blocks.at(-1)?.part ?? 0;

// open shows a command's output. The element opener, if any, gets the focus back afterwards.
export function open(row, opener) {
  close();
  chosen = { key: row.key, id: row.id, loading: new AbortController(), due: 0, opener };
  document.body.dataset.view = "output";
  view.dataset.empty = document.body.classList.contains("disconnected") ? unreachable : "Loading…";
  view.focus();
  update(row);
}

export function close() {
  chosen?.loading.abort();
  [chosen, search.value] = [null, ""];
  take("");
  showPart(0);
  count();
  document.body.dataset.view = "screen";
}

function goBack() {
  const { opener } = chosen;
  close();
  opener?.focus();
}

function describe(row) {
  setText(byId("chosen"), row.text);
  setText(byId("origin"), place(row));
  setState(byId("outcome"), row);
}

// forget is for when the page is disconnected.
export function forget(row) {
  if (!row) return;
  describe(row);
  if (chosen.version !== "ended") view.dataset.empty = unreachable;
}

// update loads the output again if the command may have printed since.
export async function update(row, screenRevision) {
  if (!row) return;
  describe(row);
  const command = chosen;
  const version = row.open ? `open ${screenRevision}` : "ended";
  if (command.version === version || performance.now() < command.due || wouldLoseSelection(text)) return;
  const began = performance.now();
  command.due = Infinity;
  try {
    const response = await request("output", { key: row.key, command: row.id }, command.loading.signal);
    const body = await response.text();
    view.dataset.empty = response.ok ? (row.open ? "No output yet." : "It printed nothing.") : body[0].toUpperCase() + body.slice(1);
    if (!wouldLoseSelection(body)) {
      const following = command.version === undefined ? row.open : part === lastPart() && atEnd(view) && !hasSelection(view);
      take(response.ok ? body : "");
      showPart(following ? lastPart() : part);
      count();
      if (following) view.scrollTop = view.scrollHeight;
      command.version = version;
    }
  } catch (error) {
    console.info("The output did not load:", error);
    if (command === chosen) view.dataset.empty = unreachable;
  }
  command.due = performance.now() + Math.max(reloadGap, 4 * (performance.now() - began));
}

// Output that only grows leaves a selection alone. But a pane's scrollback drops its
// oldest lines, a program may redraw several rows, and marking the matches replaces their block.
function wouldLoseSelection(fresh) {
  const aboveLastLine = text.slice(0, text.lastIndexOf("\n", text.length - 2) + 1);
  return hasSelection(view) && (search.value !== "" || !fresh.startsWith(aboveLastLine));
}

// take cuts the output into blocks.
function take(fresh) {
  [text, blocks, matches] = [fresh, [], []];
  for (let start = 0, first = 1, rows = 0, end; start < text.length; start = end) {
    end = text.indexOf("\n", start + blockLength) + 1 || text.length;
    const block = text.slice(start, end);
    let lines = 0;
    for (let at = 0; at < block.length; at = block.indexOf("\n", at) + 1 || block.length) lines++;
    blocks.push({ text: block, lines, first, part: Math.floor(rows / partRows) });
    first += lines;
    rows += Math.min(lines + block.length / rowLength, partRows); // so that no part is empty
  }
}

function showPart(wanted) {
  wanted = Math.max(Math.min(wanted, lastPart()), 0);
  if (wanted !== part) view.replaceChildren();
  part = wanted;
  const shown = blocks.filter((block) => block.part === part);
  while (view.children.length > shown.length) view.lastElementChild.remove();
  shown.forEach((block, i) => {
    block.node = view.children[i] ?? view.appendChild(element("div", "", ""));
    block.node.style.containIntrinsicHeight = `auto ${block.lines}lh`;
    rewrite(block.node, block.text);
  });

  byId("parts").hidden = lastPart() === 0;
  if (lastPart() === 0) return;
  const lastLine = (some) => (some.at(-1).first + some.at(-1).lines - 1).toLocaleString();
  setText(byId("lines"), `Lines ${shown[0].first.toLocaleString()} to ${lastLine(shown)} of ${lastLine(blocks)}`);
  byId("earlier").disabled = part === 0;
  byId("later").disabled = part === lastPart();
}

// rewrite changes a block from its first difference on, so that a selection before that stays.
function rewrite(node, fresh) {
  const old = node.textContent;
  if (old === fresh) return;
  if (node.childNodes.length > 1) return node.replaceChildren(fresh);
  let same = 0;
  while (same < old.length && old[same] === fresh[same]) same++;
  node.firstChild.replaceData(same, old.length - same, fresh.slice(same));
}

// turn goes to the start of the next part, or to the end of the one before.
function turn(by) {
  showPart(part + by);
  mark();
  view.scrollTop = by > 0 ? 0 : view.scrollHeight;
}

const pattern = () => new RegExp(`(${search.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "gi");
const total = () => matches.reduce((sum, n) => sum + n, 0);

function count() {
  const wanted = pattern();
  matches = search.value ? blocks.map((block) => block.text.match(wanted)?.length ?? 0) : [];
  current = Math.max(Math.min(current, total() - 1), 0);
  mark();
}

// currentMatch returns its block, and how many matches come before it there.
function currentMatch() {
  let [at, n] = [0, current];
  while (n >= matches[at]) n -= matches[at++];
  return { block: total() ? blocks[at] : null, n };
}

// mark marks the matches in the block of the current one, and returns that one if its part is showing.
function mark() {
  setText(byId("found"), total() ? `${current + 1} of ${total()}` : search.value && "No match");
  const marked = view.querySelector(".marked");
  marked?.classList.remove("marked");
  marked?.replaceChildren(marked.textContent);
  const { block, n } = currentMatch();
  if (block?.part !== part) return null;
  const { node } = block;
  node.classList.add("marked");
  node.replaceChildren();
  block.text.split(pattern()).forEach((piece, i) => node.append(i % 2 ? element("mark", i === 2 * n + 1 ? "current" : "", piece) : piece));
  return node.querySelector(".current");
}

function step(by) {
  current = total() && (current + by + total()) % total();
  showPart(currentMatch().block?.part ?? part);
  mark()?.scrollIntoView({ block: "center" });
}

async function copy() {
  const button = byId("copy");
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(view);
    button.textContent = lastPart() ? "This part is selected; copy by key" : "Selected; copy by key";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

export function press(key) {
  if (key === "Escape") goBack();
  if (key === "Home" || key === "End") turn(key === "Home" ? -Infinity : Infinity);
  if (key === "/") search.focus();
  return key === "/" || scrollByKey(view, key);
}

search.addEventListener("input", () => {
  current = 0;
  count();
  step(0);
});
search.addEventListener("keydown", ({ key, shiftKey }) => {
  if (key === "Enter") step(shiftKey ? -1 : 1);
  if (key === "Escape") view.focus();
});
byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));
byId("copy").addEventListener("click", copy);
byId("back").addEventListener("click", goBack);
byId("earlier").addEventListener("click", () => turn(-1));
byId("later").addEventListener("click", () => turn(1));
