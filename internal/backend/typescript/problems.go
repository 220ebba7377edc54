package typescript

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

const (
	// projectInfo returns the configuration that a file is checked under, or "".
	projectInfo lsp.Request[lsp.DocumentParams, struct{ ConfigFilePath string }] = "custom/projectInfo"
	// configDiagnostics returns the errors of the adapter's configurations.
	configDiagnostics lsp.Request[lsp.Object, []configDiagnostic] = "sextant/configDiagnostics"
)

type configDiagnostic struct {
	lsp.Diagnostic
	URI string
}

// Problems counts as errors only what the project's own checks would reject. The rest are warnings.
func (e *engine) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	problems, err := e.problems.Load().GetOrCompute(func() (lang.Problems, error) { return e.check(ctx) })
	if err != nil {
		return problems, err
	}
	return e.WithLint(ctx, problems, lint)
}

func (e *engine) check(ctx context.Context) (lang.Problems, error) {
	if e.toolchain.isNative() {
		if err := e.json.find(ctx, e.Engine); err != nil {
			return lang.Problems{}, err
		}
	}
	problems, err := e.ServerProblems(ctx)
	if err != nil {
		return problems, err
	}
	ofConfigs, err := e.configProblems(ctx)
	if err != nil {
		return problems, err
	}
	problems.List = slices.DeleteFunc(slices.Concat(ofConfigs, problems.List), e.isArtifact)
	problems.Gaps = slices.Concat(problems.Gaps, e.compilerGaps())
	for _, problem := range ofConfigs {
		if problem.Severity == lang.Error && filepath.Ext(problem.Path) == ".json" {
			reason := "some project settings are ignored until this is fixed: " + problem.Message
			problems.Gaps = append(problems.Gaps, lang.Gap{Path: problem.Path, Reason: reason})
		}
	}
	coverages := map[string]coverage{}
	for i, problem := range problems.List {
		covered, isKnown := coverages[problem.Path]
		if !isKnown {
			covered, err = e.coverageOf(ctx, problem.Path)
			if err != nil {
				return problems, err
			}
			coverages[problem.Path] = covered
		}
		code, _ := strconv.ParseFloat(problem.Code, 64)
		isRejected := covered == fullyChecked || covered == onlyParsed && isSyntaxError(lsp.Diagnostic{Code: code})
		if problem.Severity == lang.Error && !isRejected {
			problems.List[i].Severity = lang.Warning
		}
	}
	return problems, nil
}

// configProblems returns what the adapter finds in the configurations. For the native server, Setup.Check does that.
func (e *engine) configProblems(ctx context.Context) ([]lang.Problem, error) {
	if e.toolchain.isNative() {
		return nil, nil
	}
	found, err := configDiagnostics.Send(ctx, e, lsp.Object{})
	var problems []lang.Problem
	for _, diagnostic := range found {
		path, _ := text.PathOf(diagnostic.URI)
		number, _ := diagnostic.Code.(float64)
		problem := lang.Problem{Path: path, At: text.Position{Line: 1, Column: 1}, Message: diagnostic.Message, Code: fmt.Sprint(number)}
		if document, err := text.ReadFile(path, ""); err == nil {
			problem.At = diagnostic.Range.Start.In(document)
		}
		isOurs := len(e.toolchain.own) == 0 || filepath.Base(path) == "jsconfig.json"
		if isOurs && slices.Contains(slices.Concat(deprecatedIn6, removedIn7), problem.Code) {
			problem.Severity = lang.Warning
		}
		isMalformed := slices.ContainsFunc(e.Setup.BuildProblems, func(other lang.Problem) bool { return other.Path == path })
		isOverridden := slices.Contains(e.testConfigs, path) // ts-jest sets the options of output itself.
		if !isMalformed && !isOverridden && !slices.Contains(aboutOutput, problem.Code) {
			problems = append(problems, problem)
		}
	}
	return e.WithExcerpts(problems), err
}

// deprecatedIn6 are the errors for settings that still work. They count only for a project that runs that version on them.
var deprecatedIn6 = []string{"5101", "5107"}

// aboutOutput are the errors of a configuration that the usual `tsc --noEmit` or `tsc --build` does not give: there is
// no input, output would overwrite a source or other output, or an option needs noEmit.
var aboutOutput = []string{noInputs, "5055", "5056", "5096"}

// compilerGaps returns a gap for the packages that ask for a TypeScript which is not there to check them.
func (e *engine) compilerGaps() []lang.Gap {
	if isAtLeast7(e.toolchain.installed) && strings.Contains(e.toolchain.installed, "-dev") {
		reason := fmt.Sprintf("the project checks with the preview %s, whose defaults may differ from those of %s. "+
			"Confirm an error with its own check.", e.toolchain.installed, e.Setup.Version)
		return append([]lang.Gap{{Path: e.Options.Root, Reason: reason}}, e.toolchain.mismatches...)
	}
	if e.toolchain.installed != "" {
		return e.toolchain.mismatches
	}
	for _, dir := range e.project.outermostFirst() {
		manifest := nodejs.ManifestIn(dir)
		wanted, _ := manifest.DevDependencies["typescript"].(string)
		if withService.Contains(strings.TrimLeft(wanted, "^~")) {
			reason := fmt.Sprintf("TypeScript %s is not installed, and %s has other defaults. Run `%s install`.",
				wanted, e.Setup.Version, packageManager(e.Options.Root, dir))
			return []lang.Gap{{Path: filepath.Join(dir, "package.json"), Reason: reason}}
		}
	}
	return nil
}

// moduleFormatErrors are those for importing an ES module from CommonJS.
var moduleFormatErrors = []string{"1471", "1479"}

// isArtifact reports whether a problem arises only from how we check: a sibling's source has one module format where its
// output may have both, and no plugin reads some kinds of component.
func (e *engine) isArtifact(problem lang.Problem) bool {
	if slices.Contains(moduleFormatErrors, problem.Code) {
		for dir := range e.manifests {
			if strings.Contains(problem.Text, nodejs.ManifestIn(dir).Name) {
				return true
			}
		}
	}
	quoted := strings.Split(problem.Message, "'")
	return problem.Code == fmt.Sprint(moduleNotFound) && len(quoted) > 1 && isUnreadComponent(problem.Path, quoted[1])
}

// isUnreadComponent reports whether an import names a component that only its framework's checker reads.
func isUnreadComponent(importer, module string) bool {
	mayExist := !strings.HasPrefix(module, ".") || text.Exists(filepath.Join(filepath.Dir(importer), module))
	return slices.Contains(otherComponents, filepath.Ext(module)) && mayExist
}

// A coverage is how far the project's own checks go in a file.
type coverage int

const (
	fullyChecked coverage = iota
	// onlyParsed is for a file that no configuration includes. Whatever runs it rejects a syntax error.
	onlyParsed
	notChecked
)

// fixtureFolders hold code that is wrong on purpose, or is completed later.
var fixtureFolders = []string{"fixture", "fixtures", "__fixtures__", "__testfixtures__", "testdata", "template", "templates"}

func (e *engine) coverageOf(ctx context.Context, path string) (coverage, error) {
	config := path
	if filepath.Ext(path) != ".json" {
		info, err := projectInfo.Send(ctx, e.OnFile(path), lsp.InFile(path))
		if lsp.IsResponseError(err) {
			return fullyChecked, nil
		} else if err != nil {
			return fullyChecked, err
		}
		config = filepath.FromSlash(info.ConfigFilePath)
	}
	if slices.Contains(e.testConfigs, config) && !e.IsTest(path) {
		config = ""
	}
	// What a configuration further out includes is checked, unless the folder has its own.
	dir := e.uncheckedAround(filepath.Dir(path))
	if dir != "" && (config == "" || text.Within(dir, config) || text.Exists(filepath.Join(dir, "tsconfig.json"))) {
		return notChecked, nil
	}
	if e.isUntypedComponent(path) {
		return onlyParsed, nil
	}
	if config != "" {
		return fullyChecked, nil
	}
	if slices.Contains(e.SourcesContaining("flow"), path) && e.hasFlowPragma(path) {
		return notChecked, nil
	}
	// With no check of the project's own to go by, ours decides.
	for _, other := range e.checkedConfigs {
		if e.toolchain.installed != "" || text.Within(filepath.Dir(other), path) {
			return onlyParsed, nil
		}
	}
	return fullyChecked, nil
}

func (e *engine) hasFlowPragma(path string) bool {
	code, err := e.ReadMasked(path)
	return err == nil && strings.Contains(code.Text[:skipSpace(code.Masked, 0)], "@flow")
}

// uncheckedAround returns the outermost folder of fixtures or package that is not installed which has a folder, or "".
func (e *engine) uncheckedAround(dir string) (found string) {
	for ; dir != e.project.root && text.Within(e.project.root, dir); dir = filepath.Dir(dir) {
		if slices.Contains(fixtureFolders, filepath.Base(dir)) && !e.project.packages[dir] || e.isNotInstalled(dir) {
			found = dir
		}
	}
	return found
}

// isNotInstalled reports whether a folder is a package, such as an example, that the project's install has left out.
func (e *engine) isNotInstalled(dir string) bool {
	hasModules := func(dir string) bool { return text.Exists(filepath.Join(dir, "node_modules")) }
	if !e.project.packages[dir] || e.links[dir] != nil || hasModules(dir) {
		return false
	}
	if e.toolchain.installed == "" && !hasModules(e.project.root) {
		return false // There has been no install.
	}
	return slices.ContainsFunc(nodejs.ManifestIn(dir).DependencyNames(), func(name string) bool {
		return nodejs.FindPackage(dir, name) == ""
	})
}
