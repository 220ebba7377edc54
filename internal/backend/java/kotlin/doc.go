// Package kotlin analyses Kotlin with the K2 Analysis API, in a JVM that runs the helper of that name.
//
// The helper reads a mirror of the Kotlin files, and of the Java files that they can see. Package java joins its answers
// with those of Eclipse's compiler, which sees Kotlin through stubs.
//
// # Workarounds for the Analysis API
//
//   - Its standalone mode is on Maven Central only as two libraries of detekt, which need one release of the compiler.
//     A project's own version is passed as the language version.
//   - Those bring JetBrains' fork of the coroutines, and the compiler brings the original. Only the fork works.
//   - A standalone session has no way to be told of a change. After an edit to a Kotlin file, Session.java reloads that and
//     replaces a private index. Any other change needs a new session, which is made on first use.
//   - A common source set would need libraries in Kotlin's own format. It is given the JVM's, as in the JVM target's compile.
//   - A common source set is analysed without its actual declarations. Platforms.java repeats the compiler's checks with them.
//   - It turns CRLF into LF, and so does the mirror. Lines and columns are the same in both.
//   - It keeps jars open. The helper starts anew when a library changes.
//   - A data class's componentN and copy have the source of a parameter or of the class. Only componentN counts as a use of it.
//   - The default resolver of KDoc needs a part of IntelliJ that the compiler lacks. We call the classic one.
//   - The name of a class may resolve to its companion. That counts as a use of the class.
package kotlin
