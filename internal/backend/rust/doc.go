package rust

// # Workarounds for rust-analyzer and cargo
//
//   - Until it has loaded the build, the server answers with empty lists. We send a request as a fence, and wait
//     for experimental/serverStatus to be quiescent.
//   - It reads new crates and deletions in the background. We have it reload the workspace, and poll
//     rust-analyzer/viewFileText until a deleted file is gone.
//   - It drops a request when its state changes. We send it again.
//   - It runs build scripts and builds procedural macros once. We restart it when their source changes.
//   - cargo misses an edit that keeps an old modification time. We delete its record of what the package was built
//     from.
//   - cargo writes Cargo.lock, and --locked fails without one. We keep a copy in the cache, and set
//     resolver.lockfile-path, which is unstable in cargo 1.95, through the environment.
//   - Clippy stops at a lint that the project denies, and skips the crates that depend on it. We cap its lints at warn.
//   - The compiler lists a suggestion's alternatives as the spans of one. We split them where the first span recurs.
