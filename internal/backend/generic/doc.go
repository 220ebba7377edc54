package generic

// # Freshness
//
// By default every source stays open in the server and each change is sent as text, so the server's own file
// watching plays no part. That gives fresh answers from any server that handles messages in order. A changed build
// file or installed package restarts the server.
//
// Diagnostics are requested file by file. They count as up to date only if the server answers
// textDocument/diagnostic, or publishes them with the file's version.
