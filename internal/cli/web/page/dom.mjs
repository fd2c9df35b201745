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

// fill gives parent a child for each item, and keeps those whose item is unchanged, with their focus and selection.
export function fill(parent, items, build) {
  const keys = items.map((item) => JSON.stringify(item));
  const wanted = new Set(keys);
  for (const child of [...parent.children]) {
    if (!wanted.has(child.itemKey)) child.remove();
  }
  let next = parent.firstElementChild;
  keys.forEach((itemKey, i) => {
    if (next?.itemKey === itemKey) {
      next = next.nextElementSibling;
    } else {
      parent.insertBefore(Object.assign(build(items[i]), { itemKey }), next);
    }
  });
  while (parent.children.length > items.length) parent.lastElementChild.remove();
}

export const atEnd = (node) => node.scrollHeight - node.scrollTop - node.clientHeight < 2;

// keepingEnd makes a change, after which a node that was scrolled to its end still is.
export function keepingEnd(node, change) {
  const wasAtEnd = atEnd(node);
  change();
  if (wasAtEnd) node.scrollTop = node.scrollHeight;
}

// scrollByKey scrolls as a focused element would, and returns whether the key is one that does.
export function scrollByKey(node, key) {
  const line = parseFloat(getComputedStyle(node).lineHeight);
  const page = node.clientHeight - 2 * line;
  const distance = { ArrowUp: -line, ArrowDown: line, PageUp: -page, PageDown: page, Home: -node.scrollHeight, End: node.scrollHeight }[key];
  if (distance) node.scrollTop += distance;
  return Boolean(distance);
}
