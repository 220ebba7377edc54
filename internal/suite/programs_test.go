package suite

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/backend/java"
	"sextant/internal/backend/python/testrun"
)

// unruly connects from a child too, so that the end of both connections shows that no process is left.
const unruly = `import os, signal, socket, sys
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
os.fork()
connection = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
while True:
    print("x" * 999)
`

func TestAnUnrulyProgramRunsBesideTestsAndLeavesNoProcess(t *testing.T) {
	pythonSubject.skipUnlessSelected(t)
	t.Parallel()
	b := pythonSubject.bench(t)
	b.write("unruly.py", unruly)
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	b.check(err)
	defer listener.Close() //nolint:errcheck // The test is over.
	_, port, _ := net.SplitHostPort(listener.Addr().String())

	started := b.do("run_program", arguments{"program": "unruly.py", "args": port})
	if started.Status != "running" || len(started.text) > 8000 {
		t.Fatalf("want a short answer about a program that goes on; got %.9000s", started.text)
	}
	a := b.do("run_tests", arguments{"tests": b.test("sizes")})
	b.want(a, a.Passed == 1, "a pass beside the program")
	b.wantOnlyLoopback()
	a = b.do("get_console_output", arguments{"runId": started.RunID, "tailLines": 1_000_000})
	b.want(a, a.Stdout != "" && len(a.Stdout) < 4<<20+200, "a bounded console")

	var connections []net.Conn
	for range 2 {
		connection, err := listener.Accept()
		b.check(err)
		connections = append(connections, connection)
	}
	a = b.do("terminate", arguments{"runId": started.RunID})
	b.want(a, a.Terminated == 1.0, "one run ended")
	for _, connection := range connections {
		_, err := io.ReadAll(connection)
		b.check(err)
	}
}

// Each echoes lines, after it has printed the port at which it takes a debugger.
const (
	javaEcho = `public class Echo {
  public static void main(String[] args) {
    for (java.util.Scanner lines = new java.util.Scanner(System.in); lines.hasNextLine(); ) {
      String line = lines.nextLine();
      System.out.println(line);
    }
  }
}
`
	pythonEcho = `import sys
sys.path.append(sys.argv[1])
import debugpy; print(debugpy.listen(("127.0.0.1", 0))[1], flush=True)
for line in sys.stdin:
    print(line, end="", flush=True)
`
)

func TestDetachingLeavesAProcessAlive(t *testing.T) {
	t.Parallel()
	t.Run("java", func(t *testing.T) {
		javaSubject.skipUnlessSelected(t)
		t.Parallel()
		b := &runHarness{fixture: newFixture(t, "echo")}
		b.write("src/Echo.java", javaEcho)
		jdk, err := sharedEngines.Find(t.Context(), java.JDK)
		b.check(err)
		b.run(filepath.Join(jdk.Path, "bin", "javac"), "-g", "-d", "../classes", "src/Echo.java")
		agent := "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"
		b.attachAndDetach("src/Echo.java", filepath.Join(jdk.Path, "bin", "java"), agent, "-cp", b.path("../classes"), "Echo")
	})
	t.Run("python", func(t *testing.T) {
		pythonSubject.skipUnlessSelected(t)
		t.Parallel()
		b := &runHarness{fixture: newFixture(t, "echo")}
		b.write("echo.py", pythonEcho)
		debugpy, err := sharedEngines.Find(t.Context(), testrun.Debugpy)
		b.check(err)
		b.attachAndDetach("echo.py", "python3", b.path("echo.py"), debugpy.Path)
	})
}

func (b *runHarness) attachAndDetach(source, program string, args ...string) {
	command := exec.CommandContext(b.t.Context(), program, args...)
	input, err := command.StdinPipe()
	b.check(err)
	output, err := command.StdoutPipe()
	b.check(err)
	b.check(command.Start())
	lines := bufio.NewScanner(output)
	lines.Scan()
	port := lines.Text()[strings.LastIndexByte(lines.Text(), ' ')+1:]

	b.do("breakpoint", arguments{"action": "set", "path": source, "line": 5})
	a := b.do("run_program", arguments{"attach": port})
	b.want(a, a.Status == "running", "a session")
	fmt.Fprintln(input, "tea")
	a = b.do("get_test_results", arguments{"runId": a.RunID})
	b.want(a, a.Status == "suspended" && a.Location.Path == source && strings.Contains(named(a.Variables, "line").Value, "tea"), "a stop")
	b.do("terminate", nil)

	fmt.Fprintln(input, "milk")
	b.check(input.Close())
	var rest []string
	for lines.Scan() && lines.Text() != "milk" {
		rest = append(rest, lines.Text())
	}
	if err := command.Wait(); err != nil || lines.Text() != "milk" {
		b.t.Errorf("after detaching it printed %q, and ended with %v", rest, err)
	}
}
