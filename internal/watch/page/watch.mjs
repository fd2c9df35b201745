// Follows the server's stream of JSON lines (see stream.go), and reconnects when it breaks.
import * as screen from "./screen.mjs";

const retryMilliseconds = 1000;

// Everything from the session goes in through textContent, never as markup.
function show(id, text) {
  document.getElementById(id).textContent = text;
}

function showState(state, detail, notice = "") {
  document.body.dataset.state = state;
  show("state", detail ? `${state}: ${detail}` : state);
  show("notice", notice);
  document.getElementById("notice").hidden = !notice;
}

function showStatus({ name, cwd, state, program, paused, exit }) {
  document.title = `${name} · ${state} · termbridge`;
  show("name", name);
  if (cwd) show("cwd", cwd);
  document.getElementById("paused").hidden = !paused;
  if (state === "closed") {
    showState(state, exit === undefined ? "" : `exit ${exit}`, "This session has ended. The page will follow the next one of the same name.");
  } else {
    showState(state, program);
  }
}

async function apply({ status, size, reset, data }) {
  if (status) showStatus(status);
  if (size) await screen.resize(size);
  if (reset) await screen.reset();
  if (data) screen.write(data);
}

async function follow(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (unfinished + part.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) await apply(JSON.parse(line));
    // Reading no faster than we draw makes the session skip us ahead in a flood.
    await screen.drained();
  }
}

for (;;) {
  const connection = new AbortController();
  try {
    const response = await fetch(`events${location.search}`, { signal: connection.signal });
    if (response.status === 403) break;
    if (response.ok) await follow(response.body);
  } catch (error) {
    console.info("The stream broke:", error);
  }
  connection.abort();
  showState("disconnected", "", "Reconnecting… Is termbridge watch still running?");
  await new Promise((resolve) => setTimeout(resolve, retryMilliseconds));
}
showState("disconnected", "", "This address has expired. Open the one that termbridge watch printed last.");
