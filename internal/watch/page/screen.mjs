// The terminal on the page. It only ever displays.
import { Terminal } from "./third_party/xterm/xterm.mjs";
import { Unicode11Addon } from "./third_party/addon-unicode11/addon-unicode11.mjs";

const largestFont = 15;
const smallestFont = 8; // below this the page scrolls instead
const mouseModes = [9, 1000, 1002, 1003];
const hyperlink = 8;

const frame = document.querySelector("main");
const terminal = new Terminal({
  allowProposedApi: true, // for the Unicode add-on
  disableStdin: true,
  cursorInactiveStyle: "block",
  scrollback: 10000,
  fontSize: largestFont,
  fontFamily: 'ui-monospace, Menlo, "Cascadia Mono", Consolas, "DejaVu Sans Mono", monospace',
  theme: {
    background: "#14171c", foreground: "#dde2ea", cursor: "#949dac", selectionBackground: "#35507a",
    black: "#2e343e", red: "#f27d84", green: "#7fd18b", yellow: "#e8c170",
    blue: "#74b2f5", magenta: "#cf9bf0", cyan: "#6ccfd6", white: "#c5ccd8",
    brightBlack: "#7a8494", brightRed: "#ff9aa0", brightGreen: "#9be5a5", brightYellow: "#f5d692",
    brightBlue: "#98c7fa", brightMagenta: "#dfb6f8", brightCyan: "#92e1e6", brightWhite: "#ffffff",
  },
});

// Without this an emoji is one cell wide here and two in the session.
terminal.loadAddon(new Unicode11Addon());
terminal.unicode.activeVersion = "11";
// Keys and the mouse stay with the browser, for copying; output cannot make a link.
terminal.attachCustomKeyEventHandler(() => false);
terminal.parser.registerCsiHandler({ prefix: "?", final: "h" }, (modes) => {
  const others = modes.filter((mode) => !mouseModes.includes(mode));
  return others.length < modes.length && others.every((mode) => mode > 1000 && mode < 1020);
});
terminal.parser.registerOscHandler(hyperlink, () => true);
terminal.open(document.getElementById("terminal"));
terminal.focus(); // no cursor is drawn until the first focus

// The session has its own size, so the font is what fits the window.
function fit() {
  const box = document.getElementById("terminal");
  const overflows = () => box.offsetWidth > frame.offsetWidth || box.offsetHeight > frame.offsetHeight;
  terminal.options.fontSize = largestFont;
  while (overflows() && terminal.options.fontSize > smallestFont) {
    terminal.options.fontSize--;
  }
}
new ResizeObserver(fit).observe(frame, { box: "border-box" });

export function write(base64) {
  terminal.write(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
}

// drained resolves when all that was written has been parsed.
export function drained() {
  return new Promise((resolve) => terminal.write("", resolve));
}

export async function resize({ cols, rows }) {
  await drained();
  terminal.resize(cols, rows);
  fit();
}

export async function reset() {
  terminal.write("\x18"); // CAN abandons a sequence that the old stream left unfinished
  await drained();
  terminal.reset();
}
