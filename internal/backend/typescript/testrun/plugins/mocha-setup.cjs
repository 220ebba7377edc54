// A plugin that has Mocha wait for the reporter's connection. Mocha takes no plugin from a module that exports a class.
"use strict";
const { relay } = require("./mocha.cjs");

module.exports = { mochaGlobalSetup: () => relay.open().then(() => relay.unref()) };
