package typescript

// # Workarounds for the server
//
//   - Its search omits projects that are not loaded, and require. Package generic resolves the other occurrences.
//   - Its outline puts `exports.f = function () {}` and anonymous default exports at their values, and omits other
//     exports. correctSymbols lists them at their names.
//   - It defines a called name as the function that runs, and a required name as the local variable. bind leads both
//     to the export.
//   - It ignores prototypes, and members assigned to an object. bind resolves those whose receiver is plain to see.
//   - It has no type hierarchy. Package generic reads class headers.
//   - It fetches type packages unless told not to, so we turn that off.
//   - On a move it updates only imports and tsconfig.json. We add the relative paths of assets, require, new URL,
//     jest.mock and vi.mock.
