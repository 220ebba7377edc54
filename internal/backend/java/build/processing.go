package build

import (
	"archive/zip"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sextant/internal/text"
	"sextant/internal/watch"
)

// Processing is how javac finds a unit's annotation processors.
type Processing struct {
	// Path holds libraries, and the Outputs of other units. With SearchesClasspath, the class path takes its place.
	Path              []string
	SearchesClasspath bool
	// Names are the processors' classes, if they are not found as services.
	Names []string
	// Output is the folder into which the build has them write, if that is known.
	Output string

	// Off and Requested are what the compiler's arguments say of processing.
	Off, Requested bool
}

// explicitOnlyFrom is the JDK from which javac searches the class path only if processing is asked for.
const explicitOnlyFrom = 23

func (p *Processing) readArguments(arguments []string) {
	for i, argument := range arguments {
		switch {
		case strings.HasPrefix(argument, "-proc:"):
			p.Off = argument == "-proc:none"
			p.Requested = !p.Off
		case i > 0 && arguments[i-1] == "-processor":
			p.Names = append(p.Names, strings.Split(argument, ",")...)
		}
	}
	if p.Output != "" {
		p.Output = text.Canonical(p.Output)
	}
}

// ProcessorPath returns where javac of a JDK's version looks for the unit's processors.
func (u Unit) ProcessorPath(jdk int) []string {
	switch p := u.Processing; {
	case p.Off:
		return nil
	case !p.SearchesClasspath:
		return p.Path
	case jdk < explicitOnlyFrom || p.Requested || len(p.Names) > 0:
		return u.Classpath
	default:
		return nil
	}
}

// ProcessorService is the file by which a jar or a folder of classes offers processors.
const ProcessorService = "META-INF/services/javax.annotation.processing.Processor"

// processorJars caches HasProcessor for each state of a jar.
var processorJars sync.Map

// HasProcessor reports whether a jar offers an annotation processor. It leaves out Lombok, which the server runs itself.
func HasProcessor(jar string) bool {
	key := fmt.Sprint(jar, watch.StampOf(jar))
	known, cached := processorJars.Load(key)
	if !cached {
		known = false
		if archive, err := zip.OpenReader(jar); err == nil {
			isService := func(f *zip.File) bool { return f.Name == ProcessorService }
			known = !strings.HasPrefix(filepath.Base(jar), "lombok-") && slices.ContainsFunc(archive.File, isService)
			_ = archive.Close()
		}
		processorJars.Store(key, known)
	}
	return known == true
}

var usualProcessorOutputs = []string{
	"generated-sources/annotations", "generated-test-sources/test-annotations", "generated/sources/annotationProcessor",
}

// isProcessorOutput reports whether a folder is where Maven or Gradle has annotation processors write by default.
func isProcessorOutput(dir string) bool {
	for _, usual := range usualProcessorOutputs {
		if output, found := strings.CutSuffix(dir, filepath.FromSlash("/"+usual)); found {
			return isOutputDir(output)
		}
	}
	return false
}
