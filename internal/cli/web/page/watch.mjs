// Asks termbridge watch what is going on, over and over, and shows the sessions and the state of the chosen one.
import * as commands from "./commands.mjs";
import { byId, element, fill, setState, setText } from "./dom.mjs";
import * as output from "./output.mjs";
import * as screen from "./screen.mjs";
import { ask, Expired } from "./server.mjs";

// Milliseconds between two questions.
const gap = 150;
const hiddenGap = 1000;

const follow = byId("follow");
const clock = new Worker("page/clock.js");
// The address remembers the choice across a reload: a session's id, or nothing to follow the agent.
const remembered = new URLSearchParams(location.hash.slice(1)).get("session");
let chosen = remembered ?? "";
let sessions = [];
let started = false;

function remember() {
  history.replaceState(null, "", `#${new URLSearchParams({ session: follow.checked ? "" : chosen })}`);
}

function choose(id) {
  [chosen, follow.checked] = [id, false];
  output.close();
  remember();
}

function take({ sessions: fresh, first, usual, agent }) {
  if (!started) {
    started = true;
    chosen = remembered ?? first ?? "";
    follow.checked = !chosen;
  }
  const over = ({ state }) => Number(state === "closed");
  sessions = fresh.map((s) => ({ ...s, agent: s.id === agent })).sort((a, b) => over(a) - over(b));
  const find = (id) => sessions.find((s) => s.id === id);
  const reading = screen.isHeld() || output.isOpen();
  const session = (follow.checked && !reading && find(agent)) || find(chosen) || find(agent) || find(usual) || sessions[0];
  chosen = session?.id ?? chosen;
  return session;
}

function showSessions() {
  const rows = sessions.map(({ id, name, kind, cwd, state, label, agent }) => ({ id, name, kind, cwd, state, label, agent }));
  fill(byId("sessions"), rows, buildSession);
  rows.forEach(({ id }, i) => (byId("sessions").children[i].firstElementChild.ariaCurrent = id === chosen));
}

function buildSession(session) {
  const kind = [session.kind, ...(session.agent && session.state !== "closed" ? ["agent is here"] : [])].join(" · ");
  const title = element("span", "title", element("strong", "", session.name), element("span", "kind", kind));
  const folder = element("span", "folder", element("bdi", "", session.cwd));
  const button = element("button", "", title, folder, setState(element("span", "state"), session));
  button.addEventListener("click", () => choose(session.id));
  return element("li", "", button);
}

// showState also tells of another session in which the user is needed.
function showState(session) {
  const needed = session.urgent ? session : sessions.find((s) => s.urgent);
  const news = needed ?? session;
  document.title = `${needed ? "● " : ""}${[news.label, news.name, "termbridge"].filter(Boolean).join(" · ")}`;
  setText(byId("name"), session.name ?? "termbridge");
  setText(byId("cwd"), session.cwd ?? "");
  setState(byId("state"), session);
  byId("paused").hidden = !session.paused;

  const notice = byId("notice");
  const lead = news === session ? "" : `${news.name}: ${news.label}. `;
  const parts = news.advice ? (lead + news.advice).split("`") : [];
  fill(notice, parts.map((text, i) => ({ text, i })), ({ text, i }) => element(i % 2 ? "code" : "span", "", text));
  notice.hidden = !news.advice;
  notice.dataset.state = news.state;
}

async function refresh() {
  const session = take(await ask("state", { session: chosen }));
  document.body.classList.remove("disconnected");
  showSessions();
  showState(session ?? { state: "unknown", label: "No session", advice: "Sessions appear here when the agent runs a command, or you run `termbridge shell`" });
  if (session) await Promise.all([screen.update(session), commands.update(session)]);
}

// What was last heard may be long out of date, so no state is left standing.
function showDisconnected(advice) {
  document.body.classList.add("disconnected");
  sessions = sessions.map((s) => ({ ...s, state: "unknown", label: "Unknown", urgent: false, agent: false }));
  showSessions();
  commands.forget();
  showState({ ...sessions.find((s) => s.id === chosen), state: "unreachable", label: "Disconnected", advice, paused: false });
}

// The page's own timer is for a worker that did not load, as when the server stopped just then.
function sleep(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, 2 * milliseconds);
    clock.onmessage = resolve;
    clock.postMessage(milliseconds);
  });
}

follow.addEventListener("change", remember);
byId("switch").addEventListener("click", () => {
  const showing = document.body.dataset.view === "commands";
  output.close();
  document.body.dataset.view = showing ? "screen" : "commands";
});
addEventListener("keydown", (event) => {
  if (event.target === byId("search") || event.altKey || event.metaKey) return;
  if ((output.isOpen() ? output : screen).press(event.key)) event.preventDefault();
});

for (;;) {
  try {
    await refresh();
    await sleep(document.hidden ? hiddenGap : gap);
  } catch (error) {
    if (error instanceof Expired) break;
    console.info("No answer:", error);
    showDisconnected("`termbridge watch` is not answering. This page recovers when it does. If you have started it again, open the new address that it printed.");
    await sleep(hiddenGap);
  }
}
showDisconnected("This address has expired. Open the new address that `termbridge watch` printed.");
