package java

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/proc"
)

// maxProcessingTime ends a processor that hangs.
const maxProcessingTime = 5 * time.Minute

// A hostRequest is the Request of Host.java. Without Files, it asks only which annotations the processors take.
type hostRequest struct {
	Path      []string `json:"path"`
	Names     []string `json:"names"`
	Options   []string `json:"options"`
	Files     []string `json:"files"`
	Resources []string `json:"resources,omitempty"`
	// Output gets the folders sources and classes.
	Output string `json:"output"`
}

// A hostReply is the Reply of Host.java.
type hostReply struct {
	Annotations []string
	Messages    []struct {
		File, Text string
		Offset     int
		Error      bool
	}
	// Inputs are the resources that processors asked for.
	Inputs []string
	// Ran is false if javac stopped before processing, as it does at a syntax error.
	Ran     bool
	Failure string
}

// processorHosts are the JVMs in which annotation processors run, one for each JDK. Only Sync asks them.
type processorHosts struct {
	kit helpers.Kit
	dir string

	mu      sync.Mutex // Guards the fields below.
	running map[string]*proc.Process
	closed  bool
}

// ask starts the JDK's host if need be. A host that dies gives a reply with a Failure.
func (h *processorHosts) ask(ctx context.Context, jdk string, request hostRequest) (reply hostReply, err error) {
	host, err := h.host(ctx, jdk)
	if err != nil {
		return reply, err
	}
	limited, cancel := context.WithTimeout(ctx, maxProcessingTime)
	defer cancel()
	defer context.AfterFunc(limited, host.Kill)()
	err = json.NewEncoder(host.Stdin).Encode(request)
	for lines := bufio.NewReader(host.Stdout); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		if err == nil && json.Unmarshal(line, &reply) == nil { // The JVM itself may print.
			return reply, nil
		}
	}
	host.Kill()
	if limited.Err() != nil {
		return hostReply{Failure: fmt.Sprintf("they did not finish in %s", maxProcessingTime)}, ctx.Err()
	}
	return hostReply{Failure: "their JVM ended: " + host.StderrTail()}, nil
}

func (h *processorHosts) host(ctx context.Context, jdk string) (*proc.Process, error) {
	classpath, err := h.kit.Processors(ctx)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, context.Canceled
	}
	if host := h.running[jdk]; host != nil {
		select {
		case <-host.Done():
		default:
			return host, nil
		}
	}
	args := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2G", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData"}
	if build.Version(jdk) > 8 {
		// Builds open these for the processors that use javac's own classes.
		for name := range strings.FieldsSeq("api code comp file jvm main model parser processing tree util") {
			args = append(args, "--add-opens=jdk.compiler/com.sun.tools.javac."+name+"=ALL-UNNAMED")
		}
	}
	args = append(args, "-cp", strings.Join(classpath, string(os.PathListSeparator)), "sextant.processors.Host")
	host, err := proc.Start(proc.Spec{Path: helpers.Java(jdk), Args: args, Dir: h.dir, Env: h.kit.Env})
	if err == nil {
		h.running[jdk] = host
	}
	return host, err
}

func (h *processorHosts) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	for _, host := range h.running {
		host.Kill()
	}
}
