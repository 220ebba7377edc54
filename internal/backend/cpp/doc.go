package cpp

// # Workarounds for clangd
//
//   - Its index lags behind edits, is written into the project, and is mixed into textDocument/definition. We turn
//     it off and use textDocument/symbolInfo, which needs only the file's own parse. Before version 16 that gives
//     no locations, so the self-test fails.
//   - An open file answers from its old headers while the new ones are parsed. We close each changed file, and all
//     that may include it, directly or not.
//   - It pushes diagnostics, and does not repeat them for the same text. We wait for those of the open version, and
//     keep them until a change reaches the file.
