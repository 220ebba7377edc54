package testrun

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/debug/adapter"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// ProgramJob plans a run of a main class, which a source declares. Where the server's classes cannot stand in for the
// build's, the build runs first.
func (project *Project) ProgramJob(ctx context.Context, class, source string, request lang.ProgramRequest) (lang.Job, error) {
	r := project.newTestRun(lang.TestRequest{Mode: request.Mode, Template: request.Template})
	b := &batch{SourceSet: r.ownerOf(source)}
	needsBuild := b.Unit.Tool() != "" && r.compilingNeeds(b.SourceSet) != nil
	var direct []*batch
	if !needsBuild {
		direct = append(direct, b)
	}
	return r.jobAfterCompiling(ctx, direct, func(ctx context.Context, compiled *classSnapshot) error {
		monitor := r.monitor
		entries := r.classpath(compiled, b)
		if needsBuild {
			if err := r.build(ctx, b.Unit, false); err != nil || r.buildFailed {
				return err
			}
			entries = r.builtClasspath(b.SourceSet)
		}
		jdk := r.jdkFor(b.SourceSet)
		classpath, err := classpathArgs(runtime.GOOS, build.Version(jdk), monitor.Scratch(), entries)
		if err != nil {
			return err
		}
		return r.withAgents(ctx, func(ctx context.Context, agents *jvmAgents) error {
			args := slices.Concat(r.jvmArgs(b.SourceSet), r.Template.RuntimeArgs, agents.arguments,
				classpath, []string{class}, r.Template.Args)
			spec := proc.Spec{
				Path: helpers.Java(jdk), Args: args, Dir: cmp.Or(r.Template.Dir, r.baseDir(b.SourceSet)),
				Env: slices.Concat(r.Kit.Env, r.Template.Env),
			}
			monitor.Launched()
			return proc.Stream(ctx, spec, monitor.Stdout(), monitor.Stderr())
		})
	})
}

// builtClasspath returns the class path of a source set once its build has compiled it.
func (r *testRun) builtClasspath(set *SourceSet) []string {
	entries := set.needed()
	for i, entry := range entries {
		if at := r.producerOf(entry); at >= 0 && r.Units[at].Tool() == "maven" {
			entries[i] = r.Units[at].Running.Classes
		}
	}
	return entries
}

// jdkFor returns the user's JDK, unless that is too old for a source set.
func (r *testRun) jdkFor(set *SourceSet) string {
	if jdk := r.Importer.UserJDK(); build.Version(jdk) >= set.Level {
		return jdk
	}
	return r.Kit.JDK
}

func (r *testRun) baseDir(set *SourceSet) string {
	if set.Unit.BuildFile == "" {
		return r.Root
	}
	return filepath.Dir(set.Unit.BuildFile)
}

func (r *testRun) jvmArgs(set *SourceSet) []string {
	args := []string{"-XX:-UsePerfData", "-Duser.home=" + r.Importer.Home()}
	if slices.Contains(set.Unit.Arguments, "--enable-preview") {
		args = append(args, "--enable-preview")
	}
	return args
}

// AttachJob plans a session with a JVM that listens. When the connection ends, it drops its breakpoints and runs on.
func (project *Project) AttachJob(address string) lang.Job {
	r := project.newTestRun(lang.TestRequest{Mode: lang.DebugMode})
	return func(ctx context.Context, monitor lang.Monitor) error {
		r.monitor = monitor
		connection, err := adapter.Dial(ctx, address)
		if err != nil {
			return err
		}
		greeted, err := greet(connection)
		if err != nil {
			_ = connection.Close()
			return adapter.NotADebuggee(address, "a JVM", err)
		}
		return r.debug(ctx, greeted, monitor.Launched)
	}
}

// handshake is what each side of a JDWP connection sends first.
const handshake = "JDWP-Handshake"

// greet makes the handshake, for which the server's debugger would wait without end. The connection that it returns
// lets that debugger make it again.
func greet(connection net.Conn) (net.Conn, error) {
	reply := make([]byte, len(handshake))
	err := connection.SetDeadline(time.Now().Add(adapter.GreetingTimeout))
	if err == nil {
		_, err = io.WriteString(connection, handshake)
	}
	if err == nil {
		_, err = io.ReadFull(connection, reply)
	}
	if err == nil && !bytes.Equal(reply, []byte(handshake)) {
		err = errors.New("it gives another handshake")
	}
	greeted := &greetedConn{Conn: connection, reader: io.MultiReader(strings.NewReader(handshake), connection), toSkip: len(handshake)}
	return greeted, cmp.Or(err, connection.SetDeadline(time.Time{}))
}

type greetedConn struct {
	net.Conn
	reader io.Reader
	toSkip int
}

func (c *greetedConn) Read(data []byte) (int, error) { return c.reader.Read(data) }

func (c *greetedConn) Write(data []byte) (int, error) {
	skipped := min(c.toSkip, len(data))
	c.toSkip -= skipped
	written, err := c.Conn.Write(data[skipped:])
	return skipped + written, err
}
