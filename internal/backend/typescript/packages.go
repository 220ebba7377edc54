package typescript

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// moduleNotFound is the code of "Cannot find module 'name'".
const moduleNotFound = 2307.0

// missingPackage words the gap for an import that is not found, whose uses the server then does not check.
func missingPackage(engine *generic.Engine, path string, diagnostic lsp.Diagnostic) string {
	quoted := strings.Split(diagnostic.Message, "'")
	if diagnostic.Code != moduleNotFound || len(quoted) < 3 || strings.HasPrefix(quoted[1], ".") {
		return ""
	}
	module := quoted[1]
	name := packageName(module)
	importer := filepath.ToSlash(text.Relative(engine.Options.Root, path))
	manager := packageManager(engine.Options.Root, filepath.Dir(path))
	switch {
	case strings.HasPrefix(module, "node:"):
		return fmt.Sprintf("%s imports `%s`, which has no types. Install `@types/node`.", importer, module)
	case startsWithAny(module, "~#$/") || strings.HasPrefix(module, "@/") || strings.Contains(name, ":"):
		return fmt.Sprintf("%s imports `%s`, which is not found. Check `paths` in tsconfig.json.", importer, module)
	case nodejs.FindPackage(filepath.Dir(path), name) != "":
		return fmt.Sprintf("%s imports `%s`, which the installed package lacks. If it is your own, build it.", importer, module)
	default:
		return fmt.Sprintf("%s imports `%s`, which is not installed. Run `%s install`.", importer, name, manager)
	}
}

// packageName returns a module's name without the path inside its package.
func packageName(module string) string {
	parts := strings.Split(module, "/")
	if strings.HasPrefix(module, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// packageManager returns the program that wrote the lock file nearest to a folder.
func packageManager(root, dir string) string {
	locks := [][2]string{{"package-lock.json", "npm"}, {"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}}
	for ; text.Within(root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, lock := range locks {
			if _, err := os.Stat(filepath.Join(dir, lock[0])); err == nil {
				return lock[1]
			}
		}
	}
	return "npm"
}
