package kotlin

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sextant/internal/backend/java/helpers"
	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/text"
)

// Version is that of the compiler.
const Version = "2.4.10"

const analysisVersion = "2.0.0-alpha.6"

var artifacts = []string{
	"dev.detekt:detekt-kotlin-analysis-api:" + analysisVersion,
	"dev.detekt:detekt-kotlin-analysis-api-standalone:" + analysisVersion,
	"org.jetbrains.kotlin:kotlin-compiler:" + Version,
	"org.jetbrains.kotlin:kotlin-allopen-compiler-plugin-embeddable:" + Version,
	"org.jetbrains.kotlin:kotlin-serialization-compiler-plugin:" + Version,
}

// retryAfter is how long a failed download stands.
const retryAfter = time.Minute

// isFailure reports whether the compiler could not be had or has failed. Java then goes on, with a gap.
func isFailure(err error) bool { return fault.Is(err, fault.EngineMissing, fault.EngineFailed) }

func reasonOf(err error) string {
	const longest = 300
	return text.Cut(strings.Join(strings.Fields(err.Error()), " "), longest)
}

// install returns the helper's class path. The caller holds the lock.
func (m *Model) install(ctx context.Context) ([]string, error) {
	if m.classpath != nil || time.Now().Before(m.retryAt) {
		return m.classpath, m.installErr
	}
	jars, err := m.Importer.Fetch(ctx, artifacts...)
	jars = slices.DeleteFunc(jars, func(jar string) bool {
		return strings.HasPrefix(filepath.Base(jar), "kotlinx-coroutines-core") && !strings.Contains(filepath.Base(jar), "intellij")
	})
	if err == nil {
		jars, err = m.Importer.Kit.Kotlin(ctx, jars)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		m.retryAt = time.Now().Add(retryAfter)
		m.installErr = fault.New(fault.EngineMissing, "the Kotlin compiler could not be installed: %s", reasonOf(err)).
			WithHint("It comes from Maven's repositories, with your settings. Check the network, and call again in a minute.")
		return nil, m.installErr
	}
	m.classpath = jars
	m.installErr = nil
	return jars, nil
}

// helper returns the running helper, or starts one. The caller holds the lock.
func (m *Model) helper(ctx context.Context) (*lsp.Client, error) {
	if client := m.client.Load(); client != nil && client.Err() == nil {
		return client, nil
	}
	classpath, err := m.install(ctx)
	if err != nil {
		return nil, err
	}
	progress.Report(ctx, "starting the Kotlin compiler")
	kit := m.Importer.Kit
	args := []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms256m", "-Xmx2G", "-Xss8m", "-XX:MetaspaceSize=256m",
		"-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData", "-Xlog:disable",
		"-Djava.awt.headless=true", "-Duser.language=en", "-Duser.home=" + m.Dir,
		"-cp", strings.Join(classpath, string(os.PathListSeparator)), "sextant.kotlin.Main",
	}
	client, err := lsp.Start(lsp.Options{
		Name: "the Kotlin compiler", Process: proc.Spec{Path: helpers.Java(kit.JDK), Args: args, Dir: m.Importer.DataDir, Env: kit.Env},
	})
	if err != nil {
		return nil, err
	}
	m.client.Store(client)
	m.OnHelper(client.Process())
	if m.closed.Load() {
		client.Close()
	}
	return client, nil
}

func (m *Model) stopHelper() {
	if client := m.client.Swap(nil); client != nil {
		client.Close()
	}
}

// Close stops the helper.
func (m *Model) Close() {
	m.closed.Store(true)
	m.stopHelper()
}

// ask runs an operation of Main.java on the files of this state.
func (s *State) ask(ctx context.Context, operation string, request lsp.Object, result any) error {
	m := s.model
	if err := m.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.lock.Release(1)
	if m.mirrored != s.version {
		return fault.New(fault.Busy, "Kotlin's files changed during the call").WithHint("Call again.")
	}
	client, err := m.helper(ctx)
	if err != nil {
		return err
	}
	request["version"] = s.version
	request["modules"] = s.described(m.classpath)
	request["changed"] = slices.AppendSeq([]string{}, maps.Keys(m.changed))
	err = client.Call(ctx, operation, request, result)
	if err == nil {
		clear(m.changed)
	}
	if lsp.IsResponseError(err) {
		return fault.New(fault.EngineFailed, "the Kotlin compiler failed: %v", err).WithHint("Search the Kotlin files by text instead.")
	}
	return err
}
