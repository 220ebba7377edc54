package golang

// # Sources of answers
//
// References to a package-level name come from Go's scope rules, applied to the files that contain the name. gopls
// is asked instead where types or another build could matter, or where one of those files has a syntax error.
// Those to a field or a method come from go/types, run on the functions that name it with no import but the declaring
// package. gopls is asked unless every occurrence resolves so, with no promoted member and no interface involved.
// After an edit that changes nothing but bodies, gopls is asked for the errors of the edited files alone.
// Warnings come from go vet; if it outlasts a call, the errors are returned with a gap and it continues. Libraries
// and load failures come from go list.
//
// # Releases
//
// gopls reads Go with the parser and type checker that it was built with, and silently ignores a newer go line. 0.24
// needs Go 1.27 to be built. So 0.23 serves every release up to 1.26, and each later release builds its own 0.24.
// One gopls serves all modules of a project, so the newest release among them counts.
//
// Our own parser is that of the Go that built Sextant. It only gives outlines and places, and never an error. Go
// 1.26's drops the type parameters of a method, which we restore. Any other syntax that it rejects is a gap.
//
// # Workarounds for gopls
//
// These hold for gopls 0.23 and 0.24, which is why other versions are not accepted. Each has a test in internal/suite.
//
//   - It prefers an open file to the disk. We close the file, or send its new text, before reporting a change.
//   - It type-checks a package for each request unless one of its files is open. From the second search in a
//     package we keep a file open, for the last 8 such packages.
//   - It lists packages at any time, and keeps what the go command read of a half-written file. We wait for the
//     listing with gopls.packages, and list again if a file changed meanwhile.
//   - It analyses every dependency of an open file. We turn off all analyzers but the few that give fixes.
//   - It refuses to rename in a package with errors, or a method that satisfies an interface. We rename from
//     references.
//   - It publishes diagnostics at any time. We turn that off and run gopls.diagnose_files, which publishes before
//     it replies.
//   - It does not load a new package when told of its files. We hover in each new file. For many files, and for
//     embedded and C files, we report a change to sextant.reload, a file that does not exist and that gopls is told
//     defines the build.
//   - It can keep the failed import of a package that has since appeared, and then hides the importer's real errors.
//     We report a change to sextant.reload when an imported package gets its first file.
//   - It cannot be told that a file on disk is gone, so edits that create, move or delete files are checked on
//     disk.
//   - Each file that is opened or closed has it visit all the open ones, and begin to check the package. So an edit
//     of over 100 files is checked on disk too, unless it is a dry run.
//   - It skips nested modules and those that go.work omits. Each becomes a workspace folder with its own GOWORK.
//   - It searches only the module that it is asked about. We find a use in each other module and ask there too.
//   - It makes the go command write go.work.sum. We give it a copy of go.work in the cache.
//   - It runs go mod tidy after each change. We add -compat=off to its GOFLAGS, which only tidy reads, and rejects.
//   - It lists neither doc links nor other packages' uses of a generic type's fields. We find candidates in our
//     index and ask for the definition of each.
//   - It marks every completion list incomplete, and cuts deep completions after 100 ms. We turn off deep and
//     unimported completions, and the time limit.
//   - It goes only down from an interface method and only up from a concrete one. We also match the methods of the
//     types in the hierarchy.
//   - It checks the whole package for each definition. For callees we ask for all outgoing calls at once, and bind
//     local names ourselves.
//   - It gives error no subtypes. We ask at a use of it.
//   - It has no place for an error in a C file, and blames the whole package when cgo fails. We run go build on
//     each cgo package that has changed.
//   - It repeats an error at its related location. We drop the repeat.
//   - It starts Go's telemetry uploader. We set GO_TELEMETRY_CHILD=2.
//
// # Edits that keep the modification time
//
// gopls caches a file by inode and modification time, once that time is 2 s old. Tools such as cp -p and rsync -t
// can put new content under the same time. We then keep the file open as an overlay until its time changes, and
// never touch the file. gopls is restarted where an overlay cannot work:
//
//   - The file is unreadable, not UTF-8, vendored, outside the project, or newly excluded from the build.
//   - More than 64 such files would be open.
//   - The edit also keeps the size, and changes the imports, the package name, a go:embed line or whether the file
//     is built.
//
// In the last case the go command's package index is stale too, so it runs with GODEBUG=goindex=0 until an engine
// starts and finds a new time on the file. Such an edit cannot be detected while no engine runs.
