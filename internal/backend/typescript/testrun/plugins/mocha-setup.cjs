// A plugin that has Mocha wait for the reporter's connection. Mocha takes no plugin from a module that exports a class.
"use strict";
module.exports = { mochaGlobalSetup: () => require("./mocha.cjs").relay.open() };
