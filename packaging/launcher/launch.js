"use strict";

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { signals } = require("node:os").constants;

const windows = process.platform === "win32";

// The file name of the binary on this system.
exports.binaryName = windows ? "termbridge.exe" : "termbridge";

// fail ends the launcher with a message on stderr, since stdout carries the protocol.
exports.fail = (message) => {
  console.error(`termbridge: ${message}`);
  process.exit(1);
};

// launch starts the binary, passes signals on to it, and ends this process as it ends.
exports.launch = (binary, args, stdio) => {
  try {
    fs.accessSync(binary, fs.constants.X_OK);
  } catch {
    try {
      fs.chmodSync(binary, 0o755); // some hosts unpack without file modes
    } catch (error) {
      exports.fail(`cannot make ${binary} executable: ${error.message}; install the package again`);
    }
  }

  // Listen first, or a signal that came just after the start would leave the binary behind.
  for (const signal of windows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]) {
    // A Windows console signals the binary itself, and kill() there would end it without warning.
    process.on(signal, () => windows || child.kill(signal));
  }
  const child = spawn(binary, args, { stdio, windowsHide: stdio === "pipe" });
  child.on("error", (error) => exports.fail(`cannot start ${binary}: ${error.message}; install the package again`));
  child.on("close", (status, signal) => {
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
    // Node ignores a few signals, such as SIGPIPE. Not exit(), which would drop unwritten output.
    process.exitCode = status ?? 128 + signals[signal];
    if (child.stdin) process.stdin.destroy();
  });
  return child;
};
