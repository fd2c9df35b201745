// Asks termbridge watch what is going on, over and over, and shows the sessions and the state of the chosen one.
import * as commands from "./commands.mjs";
import { byId, element, fill, place, setState, setText } from "./dom.mjs";
import * as output from "./output.mjs";
import * as screen from "./screen.mjs";
import { ask, Expired } from "./server.mjs";

// Milliseconds between two questions.
const gap = 150;
const hiddenGap = 1000;

const noSession = { state: "unknown", label: "No session", advice: "Sessions appear here when the agent runs a command, or you run `termbridge shell`" };

const sessionList = byId("sessions");
const follow = byId("follow");
const clock = new Worker("page/clock.js");
// The address remembers the choice across a reload: a session's id, or nothing to follow the agent.
const remembered = new URLSearchParams(location.hash.slice(1)).get("session");
let chosen = remembered ?? "";
let sessions = [];
let started = false;
let disconnection = ""; // the advice, while there is no connection

function remember() {
  history.replaceState(null, "", `#${new URLSearchParams({ session: follow.checked ? "" : chosen })}`);
}

function choose(id) {
  [chosen, follow.checked] = [id, false];
  output.close();
  remember();
  show();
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
  const reading = screen.isBeingRead() || output.isOpen();
  const session = (follow.checked && !reading && find(agent)) || find(chosen) || find(agent) || find(usual) || sessions[0];
  chosen = session?.id ?? chosen;
}

// show draws all that is known without asking. No part of the page is left with another session's.
function show() {
  const session = sessions.find((s) => s.id === chosen);
  document.body.classList.toggle("disconnected", Boolean(disconnection));
  showSessions();
  screen.turnTo(chosen, disconnection && "This screen has not been loaded.");
  commands.turnTo(chosen);
  if (disconnection) showState({ ...session, state: "unreachable", label: "Disconnected", advice: disconnection });
  else showState(session ?? noSession);
  return session;
}

function showSessions() {
  fill(sessionList, sessions, buildSession, ({ id }) => id);
  sessions.forEach((session, i) => describeSession(sessionList.children[i].firstElementChild, session));
  const at = sessions.findIndex(({ id }) => id === chosen);
  const position = sessions.length > 1 && at >= 0 ? `${at + 1} of ${sessions.length}` : "";
  if (byId("position").textContent === position) return;
  setText(byId("position"), position);
  revealChosen();
}

function revealChosen() {
  sessionList.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function buildSession({ id }) {
  const title = element("span", "title", element("strong"), element("span", "kind"));
  const button = element("button", "", title, element("span", "host"), element("span", "folder", element("bdi")), element("span", "state"));
  button.addEventListener("click", () => choose(id));
  return element("li", "", button);
}

function describeSession(button, session) {
  button.ariaCurrent = session.id === chosen;
  button.title = place(session);
  setText(button.querySelector("strong"), session.name);
  setText(button.querySelector(".kind"), session.agent && session.state !== "closed" ? `${session.kind} · agent is here` : session.kind);
  setText(button.querySelector(".host"), session.host ?? "");
  setText(button.querySelector("bdi"), session.cwd);
  setState(button.querySelector(".state"), session);
}

// showState also tells of another session in which the user is needed.
function showState(session) {
  const needed = session.urgent ? session : sessions.find((s) => s.urgent);
  const news = needed ?? session;
  document.title = `${needed ? "● " : ""}${[news.label, news.name, "termbridge"].filter(Boolean).join(" · ")}`;
  setText(byId("name"), session.name ?? "termbridge");
  setText(byId("host"), session.host ?? "");
  setText(byId("cwd"), session.cwd ?? "");
  setState(byId("state"), session);
  byId("paused").hidden = !session.paused;

  const notice = byId("notice");
  const parts = [
    { tag: "span", text: news === session ? "" : `${news.name}: ${news.label}. ` },
    { tag: "q", text: news.message },
    ...(news.advice ?? "").split("`").map((text, i) => ({ tag: i % 2 ? "code" : "span", text, i })),
  ];
  fill(notice, parts.filter(({ text }) => text), ({ tag, text }) => element(tag, "", text));
  notice.hidden = !news.advice;
  notice.dataset.state = news.state;
}

async function refresh() {
  take(await ask("state", { session: chosen }));
  disconnection = "";
  const session = show();
  if (session) await Promise.all([screen.update(session), commands.update(session)]);
}

// What was last heard may be long out of date, so no state is left standing.
function showDisconnected(advice) {
  disconnection = advice;
  sessions = sessions.map(({ id, name, kind, host, cwd }) => ({ id, name, kind, host, cwd, state: "unknown", label: "Unknown" }));
  commands.forget();
  show();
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
new ResizeObserver(revealChosen).observe(sessionList);
byId("switch").addEventListener("click", () => {
  const showing = document.body.dataset.view === "commands";
  output.close();
  document.body.dataset.view = showing ? "screen" : "commands";
});
addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.target === byId("search") || event.altKey || event.metaKey) return;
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
