package typescript

// # Workarounds for the server
//
//   - Its search omits projects that are not loaded, and require. Package generic resolves the other occurrences.
//   - It has no type hierarchy. Package generic reads class headers.
//   - It fetches type packages unless told not to, so we turn that off.
//   - On a move it updates only imports and tsconfig.json. We add the relative paths of assets, require, new URL,
//     jest.mock and vi.mock.
