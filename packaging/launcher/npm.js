#!/usr/bin/env node
"use strict";

const { binaryName, fail, launch } = require("./launch.js");
const { optionalDependencies, version } = require("../package.json");

const name = `termbridge-${process.platform}-${process.arch}`;
if (!(name in optionalDependencies)) {
  fail(`there is no build for ${process.platform} on ${process.arch}; build from source with "make install"`);
}

let binary;
try {
  binary = require.resolve(`${name}/bin/${binaryName}`);
} catch {
  fail(`${name}@${version} is missing; install termbridge again without --omit=optional, or install that package too`);
}
launch(binary, process.argv.slice(2), "inherit");
