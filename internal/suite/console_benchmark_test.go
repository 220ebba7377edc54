package suite

import (
	"fmt"
	"net"
	"runtime"
	"strconv"
	"testing"
)

// printer writes some megabytes to each stream, says so through a socket, and goes on running.
const printer = `import socket, sys
port, megabytes, end = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
megabyte = ("x" * 63 + end) * (1 << 14)
for _ in range(megabytes):
    sys.stdout.write(megabyte)
    sys.stderr.write(megabyte)
socket.create_connection(("127.0.0.1", port)).recv(1)
`

// BenchmarkHeapOfAProgramsOutput reports by how much the live heap has grown, once a program that is still running
// has printed so much. The suite's server is in this process.
func BenchmarkHeapOfAProgramsOutput(b *testing.B) {
	pythonSubject.skipUnlessSelected(b)
	for _, shape := range []struct{ name, end string }{{"lines", "\n"}, {"one-line", "x"}} {
		for _, megabytes := range []int{16, 4096} {
			b.Run(fmt.Sprintf("%s/%dMiB", shape.name, megabytes), func(b *testing.B) {
				lab := pythonSubject.bench(b)
				lab.write("printer.py", printer)
				lab.heapAfterPrinting(0, shape.end) // This starts the engine.
				var growth int64
				for b.Loop() {
					before := liveHeap()
					growth = lab.heapAfterPrinting(megabytes, shape.end) - before
				}
				b.ReportMetric(float64(growth)/(1<<20), "heap-MiB")
			})
		}
	}
}

func (b *runHarness) heapAfterPrinting(megabytes int, end string) int64 {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	b.check(err)
	defer listener.Close() //nolint:errcheck // The program has ended.
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	started := b.do("run_program", arguments{"program": "printer.py", "args": []string{port, strconv.Itoa(megabytes / 2), end}})
	b.want(started, started.Status == "running", "a program that goes on")
	connection, err := listener.Accept()
	b.check(err)
	defer connection.Close() //nolint:errcheck // Likewise.
	heap := liveHeap()
	b.do("terminate", arguments{"runId": started.RunID})
	return heap
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // The first only moves what is in a sync.Pool aside.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
