// Whatever comes from a session goes into the page as a text node, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) node.append(child);
  return node;
}

// setText leaves unchanged text alone, so that it stays selected and is not announced again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function setState(node, { state, label }) {
  node.dataset.state = state;
  setText(node, label);
  return node;
}

// fill gives parent a child for each item. An item whose key is unchanged keeps its child,
// and so its focus, its selection and a click that is half done.
export function fill(parent, items, build, keyOf = (item) => JSON.stringify(item)) {
  const keys = items.map(keyOf);
  const wanted = new Set(keys);
  const kept = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(child.itemKey)) kept.set(child.itemKey, child);
    else child.remove();
  }
  let next = parent.firstElementChild;
  keys.forEach((itemKey, i) => {
    if (next?.itemKey === itemKey) next = next.nextElementSibling;
    else parent.insertBefore(kept.get(itemKey) ?? Object.assign(build(items[i]), { itemKey }), next);
  });
}

export function hasSelection(node) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.containsNode(node, true);
}

// place writes a folder as scp does.
export const place = ({ host, cwd }) => [host, cwd].filter(Boolean).join(":");

export const atEnd = (node) => node.scrollHeight - node.scrollTop - node.clientHeight < 2;

// scrollByKey scrolls as a focused element would, and returns whether the key is one that does.
export function scrollByKey(node, key) {
  const line = parseFloat(getComputedStyle(node).lineHeight);
  const page = node.clientHeight - 2 * line;
  const distance = { ArrowUp: -line, ArrowDown: line, PageUp: -page, PageDown: page, Home: -node.scrollHeight, End: node.scrollHeight }[key];
  if (distance) node.scrollTop += distance;
  return Boolean(distance);
}
