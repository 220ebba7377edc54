// Package engines finds and installs the programs that Sextant drives. It knows
// no program itself: each is described by a Program value.
package engines

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/proc"
)

// Program describes an engine, or something that an engine needs.
type Program struct {
	// Name is its key in the enginePaths setting.
	Name string
	// Title is what people call it.
	Title string
	// Language is the argument of `sextant engines install` that provides it.
	Language string
	// Version is the one that Sextant installs.
	Version string
	// Optional marks a program that only some projects need.
	Optional bool
	// PreferExisting marks a toolchain that should be the one the user builds
	// with. Sextant installs its own only when it finds none.
	PreferExisting bool
	// Tested is the versions that are used without a self-test.
	Tested Range
	// SelfTest admits a copy outside that range. Where it is nil, the program is pinned to the range.
	SelfTest SelfTest
	// Toolchain is the home of the toolchain that the program has to suit, if there is one. A copy in it comes first.
	Toolchain string
	// UntestedWith is that toolchain's version, if Tested does not hold for it.
	UntestedWith string
	// Probe recognises the program and reads its version.
	Probe Probe
	// Command is its name on PATH.
	Command string
	// Path is the one place where it is, for a program that the user has named.
	Path string
	// Advice says how to get the program where no recipe can be followed.
	Advice string
	// Homes are the places where it usually lives, as globs with forward
	// slashes. Each may begin with ~ or with a variable such as $JAVA_HOME.
	Homes []string
	// Recipes are the ways to install it, best first. Those whose client the user has go before the others.
	Recipes []Recipe

	// Variant sets a build apart from others of the same version, such as one by another compiler.
	Variant string
	// InstallEnv is the variable, as NAME=value, with which `sextant engines install` chooses this variant.
	InstallEnv string
	// Resolve returns the variant that suits this machine, which is found and installed in its place. It may be nil.
	Resolve func(ctx context.Context, m *Manager) Program
}

// key names the program's folder, and its install.
func (p Program) key() string {
	return strings.TrimSuffix(p.Name+"-"+p.Version+"-"+p.Variant+p.UntestedWith, "-")
}

func (p Program) isTested(version string) bool {
	return p.UntestedWith == "" && p.Tested.Contains(version)
}

func (p Program) resolved(ctx context.Context, m *Manager) Program {
	if p.Resolve == nil {
		return p
	}
	variant := p.Resolve(ctx, m)
	variant.Resolve = nil
	return variant
}

// installCommand is the command that provides the program. A language alone leaves its optional programs out.
func (p Program) installCommand() string {
	argument := p.Language
	if p.Optional {
		argument = p.Name
	}
	return strings.TrimSpace(p.InstallEnv + " sextant engines install " + argument)
}

// manualInstall is the hint for a program that Sextant could not install.
func (p Program) manualInstall() string {
	return cmp.Or(p.Advice, fmt.Sprintf("Install %s yourself, and put it on PATH or set enginePaths.%s in the settings.", p.Title, p.Name))
}

// Source says where a program was found, in words for the user.
type Source string

// The sources, in the order in which they are searched.
const (
	FromSetting   Source = "setting"
	FromToolchain Source = "toolchain"
	FromInstall   Source = "installed by Sextant"
	FromPath      Source = "PATH"
	FromHome      Source = "usual location"
)

// Found is a usable copy of a program.
type Found struct {
	// Path is the file of an Executable, or the home of a Folder.
	Path    string
	Version string
	Source  Source
	// Warning is what the user should know about this copy, if anything.
	Warning string
}

// Sibling returns another executable of the same installation, which a link such as lldb-dap-19 leads into.
func (f Found) Sibling(name string) (string, error) {
	for _, dir := range []string{filepath.Dir(resolved(f.Path)), filepath.Dir(f.Path)} {
		if path, err := proc.LookPath(filepath.Join(dir, name), nil); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no %s beside %s", name, f.Path)
}

// Range is the versions from Min up to, and not including, Below. An empty
// bound is open.
type Range struct{ Min, Below string }

// Contains reports whether the version lies in the range.
func (r Range) Contains(version string) bool {
	return compareVersions(version, r.Min) >= 0 && (r.Below == "" || compareVersions(version, r.Below) < 0)
}

func (r Range) String() string {
	if r.Below == "" {
		return r.Min + " or later"
	}
	return "from " + cmp.Or(r.Min, "0") + " to before " + r.Below
}

func compareVersions(a, b string) int {
	return slices.Compare(versionNumbers(a), versionNumbers(b))
}

// versionNumbers reads the leading dotted numbers, so that "1.26rc1" is 1.26.
// Trailing zeros are dropped, so that 21 equals 21.0.0.
func versionNumbers(version string) []int {
	if end := strings.IndexFunc(version, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }); end >= 0 {
		version = version[:end]
	}
	var numbers []int
	for part := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	for len(numbers) > 0 && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	return numbers
}
