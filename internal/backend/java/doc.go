package java

// # Synchronization
//
// Each source is copied into the server's workspace as UTF-8, under the folder of its declared package. Each source
// set is a project there. A change has taken effect when the plugin's command replies, which is the whole barrier.
//
// The plugin is compiled on first use. It uses internals of JDT LS, so only version 1.57 is accepted. The indexes
// of jars and the JDK are shared by all projects in java-cache in the engines folder, and removed after 30 days
// without use.
//
// # Starting
//
// The build tools' report is saved, and a start reuses it for a day, unless a file other than a Java source, a library,
// or an environment variable that the build may read has changed. Outlines are reused by a hash of the text. The first
// idle server archives its classes beside the indexes, for the JVM's class-data sharing.
//
// The server indexes a source at the start only if it may declare a type that is not named after it: the compiler
// finds those through the index, and does not wait for it. The rest are indexed when an operation first searches it.
//
// Its Maven and Gradle bundles cannot be left out, and its lighter syntax mode runs no commands.
//
// # Searching
//
// Most of a search is the compiler's loading of other sources, for their types. So the first search in a file compiles
// an excerpt, without the code and the imports that cannot bear on the name. The second compiles all of it, and keeps
// every use until the next change.
//
// # Annotation processors
//
// They run in javac with -proc:only, in a JVM of the build's JDK that stays alive, since many need javac's own classes.
// Its sources are the copies, so an edit is checked with its new output before it is written. Other source sets are
// on its class path as the server's class files, which have Lombok's members. The output becomes one more source
// folder. The last three results are kept by a hash of all inputs, so withdrawing or writing a checked edit runs nothing.
//
//   - javac runs no processor after a syntax error, and no further round after a processor's error. We keep the
//     earlier files, drop the errors in them, and report a gap.
//   - Processors read resources from the class output. We copy each one there when it is asked for.
//   - From JDK 23, javac searches the class path for processors only if it is told to.
//
// # Kotlin
//
// Package kotlin writes stubs of the classes that Java can reach, and they become one more source folder of their unit.
// The compiler's errors in them are dropped. A symbol in a stub stands for the Kotlin declaration that it was made from,
// so the server's searches, hierarchies and moves serve both languages. Stubs never run: the build compiles Kotlin for that.
//
// # Formatter plugins
//
// They rewrite every file in place. For Maven we write a POM that has only the plugin, beside a copy of the file and
// of the settings that it names. For Gradle, a task of ours calls the plugin's formatter on a copy.
//
// # Workarounds for JDT LS
//
//   - A build that misses a source file stops, and drops all the problems of its project. We write no copy while
//     waiting for a build, and report a stopped build as a gap.
//   - It asks Gradle's web service for versions at each start. We first write a fresh, empty versions.json.
//   - It ignores new content under an old modification time. The plugin touches each changed copy.
//   - When a class moves to another file and changes in one step, other modules are not recompiled. The plugin
//     notices the replaced class file and has them compiled.
//   - One missing jar stops a project's compilation, and a file's problems end at 100. We override those compiler
//     options.
//   - To index a lambda, it compiles the file. The plugin replaces the indexer with one that reads only syntax.
//   - A search silently finds no use in a library without sources. Each such library is a gap.
//   - Its search and selection go by name, and miss or confuse local declarations, lambdas, method references and
//     close overloads. References, definitions and local subtypes come from syntax trees with bindings instead.
//   - Its refactorings use that search, and its requests override the project's settings. We plan edits from the
//     syntax trees, and the plugin calls the formatter, import organizer and quick fixes directly.
//   - Its completions end at 50. The plugin asks the compiler for all of them.
//   - A hierarchy covers only the projects that can see its starting point. A source that several modules compile
//     is searched from each.
//   - In the C locale the JVM cannot open non-ASCII paths. We set LC_ALL=C.UTF-8 where there is no UTF-8 locale.
//   - Gradle cannot name a language level if the toolchain is not installed. Our init script takes it from the
//     toolchain's version.
//   - It outlives its parent and ignores exit. We kill it, and recreate its workspace at each start.
//
// # Import candidates
//
// Candidates are ranked by whether they take the name's type arguments, then by how often the project imports them,
// and then in this order: the project, java.util, the rest of java, libraries. Types that the JDK does not export
// are excluded.
