"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { binaryName, fail, launch } = require("./launch.js");

// Windows on Arm runs the x64 binary, which a bundle with a size limit relies on.
const cpus = process.platform === "win32" ? [process.arch, "x64"] : [process.arch];
const binary = cpus
  .map((cpu) => path.join(__dirname, `${process.platform}-${cpu}`, binaryName))
  .find((file) => fs.existsSync(file));
if (!binary) {
  fail(`this bundle has no build for ${process.platform} on ${process.arch}; use termbridge's npm package or an archive`);
}

// A setting that was not given arrives empty, or as a literal ${...}.
const args = process.argv.slice(2).filter((arg) => arg !== "" && !/^\$\{.*\}$/.test(arg));

// Claude Desktop runs this file in an Electron utility process, which cannot be given a real
// stdin. So the protocol is relayed through Node's streams, and not inherited as descriptors.
const child = launch(binary, args, "pipe");
child.stdin.on("error", () => {}); // the binary has ended, which launch reports
process.stdin.on("data", (data) => child.stdin.write(data));
process.stdin.on("end", () => child.stdin.end());
// As text, so that no character is cut in two where the host decodes each write.
child.stdout.setEncoding("utf8").on("data", (text) => process.stdout.write(text));
child.stderr.setEncoding("utf8").on("data", (text) => process.stderr.write(text));
