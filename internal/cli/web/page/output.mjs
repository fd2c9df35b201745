// One command's whole output, to read, search and copy.
import { byId, element, keepingEnd, scrollByKey, setState, setText } from "./dom.mjs";
import { request } from "./server.mjs";

// Output can be 32 MiB, so it is cut into blocks, and the browser lays out only those in view.
const blockLength = 16384;
const reloadGap = 1000;

const view = byId("output");
const search = byId("search");
let chosen = null; // the command, and how far its output is loaded
let text = "";
let blocks = [];
let matches = []; // for each block, how many it has
let current = 0;

export const isOpen = () => chosen !== null;
export const isChosen = (row) => isOpen() && row.key === chosen.key && row.id === chosen.id;

export function open(row) {
  close();
  chosen = { key: row.key, id: row.id, loading: new AbortController(), due: 0 };
  document.body.dataset.view = "output";
  view.dataset.empty = "Loading…";
  view.focus();
  update(row);
}

export function close() {
  chosen?.loading.abort();
  [chosen, search.value] = [null, ""];
  show("");
  document.body.dataset.view = "screen";
}

// update loads the output again if the command may have printed since.
export async function update(row, screenRevision) {
  if (!row) return;
  setText(byId("chosen"), row.text);
  setState(byId("outcome"), row);
  const command = chosen;
  const version = row.open ? `open ${screenRevision}` : "ended";
  if (command.version === version || performance.now() < command.due) return;
  const began = performance.now();
  command.due = Infinity;
  try {
    const response = await request("output", { key: row.key, command: row.id }, command.loading.signal);
    const body = await response.text();
    view.dataset.empty = response.ok ? (row.open ? "No output yet." : "It printed nothing.") : body[0].toUpperCase() + body.slice(1);
    const startsAtTop = command.version === undefined && !row.open;
    keepingEnd(view, () => show(response.ok ? body : ""));
    if (startsAtTop) view.scrollTop = 0;
    command.version = version;
  } catch (error) {
    console.info("The output did not load:", error);
  }
  command.due = performance.now() + Math.max(reloadGap, 4 * (performance.now() - began));
}

function show(fresh) {
  const old = blocks;
  [text, blocks] = [fresh, []];
  for (let start = 0, end; start < text.length; start = end) {
    end = text.indexOf("\n", start + blockLength) + 1 || text.length;
    blocks.push(text.slice(start, end));
  }
  while (view.children.length > blocks.length) view.lastElementChild.remove();
  blocks.forEach((block, i) => {
    if (block === old[i]) return;
    const node = view.children[i] ?? view.appendChild(element("div"));
    node.textContent = block;
    node.style.containIntrinsicHeight = `auto ${block.split("\n").length - 1}lh`;
  });
  count();
}

const pattern = () => new RegExp(`(${search.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "gi");
const total = () => matches.reduce((sum, n) => sum + n, 0);

function count() {
  const wanted = pattern();
  matches = search.value ? blocks.map((block) => block.match(wanted)?.length ?? 0) : [];
  current = Math.max(Math.min(current, total() - 1), 0);
  mark();
}

// mark marks the matches in the block of the current one, and returns that one.
function mark() {
  setText(byId("found"), total() ? `${current + 1} of ${total()}` : search.value && "No match");
  const marked = view.querySelector(".marked");
  marked?.classList.remove("marked");
  marked?.replaceChildren(marked.textContent);
  if (!total()) return null;
  let [block, n] = [0, current];
  while (n >= matches[block]) n -= matches[block++];
  const node = view.children[block];
  node.classList.add("marked");
  node.replaceChildren();
  blocks[block].split(pattern()).forEach((part, i) => node.append(i % 2 ? element("mark", i === 2 * n + 1 ? "current" : "", part) : part));
  return node.querySelector(".current");
}

function step(by) {
  current = total() && (current + by + total()) % total();
  mark()?.scrollIntoView({ block: "center" });
}

async function copy() {
  const button = byId("copy");
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(view);
    button.textContent = "Selected; copy by key";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

export function press(key) {
  if (key === "Escape") close();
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
byId("back").addEventListener("click", close);
