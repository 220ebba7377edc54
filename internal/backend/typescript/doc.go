package typescript

// # Two servers
//
// TypeScript 7 has a native server. For 4, 5 and 6, and for Vue and Svelte, the scripts in adapter serve the same requests
// from the language service of the project's typescript package. That is the service inside tsserver, without tsserver's
// project system, which does not suit us:
//
//   - It learns of files from watchers and timers, so an answer just after a change can be stale.
//   - It gives a file that no configuration includes the default options, so its aliases do not resolve.
//   - Svelte's plugin for it gives wrong positions in an open component, and no diagnostics.
//
// The adapter reads open texts and the disk, and resolves imports again whenever a file comes or goes. At each barrier
// it looks at what it has read that the tracker does not follow: JSON files, and hidden folders such as .nuxt.
//
// # Workarounds for both
//
//   - Their search omits require, and the native one's omits projects that are not loaded. Package generic resolves the
//     other occurrences.
//   - Their outline puts `exports.f = function () {}` and anonymous default exports at their values, and omits other
//     exports. correctSymbols lists them at their names.
//   - They define a called name as the function that runs, and a required name as the local variable. bind leads both
//     to the export.
//   - The native one ignores prototypes, and members assigned to an object. bind resolves those whose receiver is plain
//     to see.
//   - They have no type hierarchy. Package generic reads class headers.
//   - On a move they update only imports and tsconfig.json. We add the relative paths of assets, require, new URL,
//     jest.mock and vi.mock.
//   - They resolve a sibling package to its output. We show them a package.json that names its sources.
//
// # Workarounds for the native server
//
//   - It fetches type packages unless told not to, so we turn that off.
//   - It remembers a failed import under the path through node_modules, so we report a new file under that path too.
//   - It reads an imported JSON file once. jsonImports reports their changes.
//   - Its defaults are not those of its early previews. withEarlyDefaults shows it configurations that spell those out.
//
// # Workarounds for components
//
//   - Neither plugin spells out a shorthand such as `:cents` or `{cents}` in a rename. renameInComponent does.
//   - svelte2tsx generates separate names for a store and its `$` variable, and for `export let` and its property.
//     linksIn joins them.
//   - Its code causes a few errors of its own, which isCausedByGenerator drops, as svelte-check does.
