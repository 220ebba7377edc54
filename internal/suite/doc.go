// Package suite holds the feature tests. They call the tools through a real MCP
// client and server, against real engines, on small workspaces.
//
// The engines come from `sextant engines install`, which `make test` runs.
//
// # Scripts
//
// Each testdata/<language>/*.txtar file is one test. Its files are written to
// $WORK/project, which is the only added project. A name that begins with ../ lies
// beside it, and one that begins with @ is only a text for the write step.
//
// The archive's comment is the script: lines of # remarks, and steps that begin
// with "$ ", each followed by the output that it must give. In that output [..]
// stands for any text within a line. `go test -run TestScripts -update` rewrites
// the outputs that differ; read what it wrote.
//
// A step's words may be 'quoted' as they are, or "quoted" as in Go. Paths are
// relative to the project. $WORK is the test's folder, and $mark, $nextCursor,
// $undoId, $runId and $path are those of the latest answer that had one. Times, thread
// ids and addresses are masked.
//
//	TOOL key=value…          call a tool; one JSON object may stand for the pairs
//	TOOL … | a b[c,d]        show only field a, and c and d of each item of b
//	TOOL … | text            show the answer in the text format; an edit gets no further check
//	write PATH @TEXT         create or overwrite a file
//	replace PATH OLD NEW     replace the first occurrence
//	sneak PATH OLD NEW       the same, and restore the modification time
//	encode PATH FORM…        save again with crlf, bom, latin1 or utf16
//	remove PATH              delete a file or a folder
//	rename FROM TO           move a file or a folder
//	chmod PATH MODE          set the permissions, in octal
//	cat PATH…                show files, with odd bytes escaped
//	keep                     remember every byte and mode of the work folder
//	unchanged                check that they are as they were at keep
//	link PATH TARGET         make a symbolic link
//	run PROGRAM ARGUMENT…    run a program in the project; it must succeed
//	git ARGUMENT…            short for run git
//	commit                   commit everything, making the repository if need be
//	projects DIR…            set the added projects
//	trust DIR…               set the trusted folders
//	roots DIR…               go on with a new client that has these roots
//	needs PLACE              skip the rest unless this machine has the place, such as JDK17
//	stop                     end the engines; the next call starts them again
//
// An answer is shown without its outer braces, with neighbouring plain fields on one
// line, and without root where that is the project's. checkers is shown only when a step
// names it. A diff is shown line by line.
//
// Each call of a writing tool is checked further. A dry run comes first, which must
// touch nothing and give the same diff. A call that fails must leave every byte as it was.
//
// # Tests in Go
//
// What needs loops, processes or several clients is written once, and runs for each
// test language.
package suite
