package run

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// readEclipse reads a .launch file. Other programs use that extension too, for other documents.
func readEclipse(path, content string) ([]Config, error) {
	type entry struct {
		Key   string `xml:"key,attr"`
		Value string `xml:"value,attr"`
	}
	var file struct {
		XMLName xml.Name
		Type    string  `xml:"type,attr"`
		Strings []entry `xml:"stringAttribute"`
		Maps    []struct {
			Key     string  `xml:"key,attr"`
			Entries []entry `xml:"mapEntry"`
		} `xml:"mapAttribute"`
	}
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&file); err != nil || file.XMLName.Local != "launchConfiguration" {
		return nil, err
	}
	values := map[string]string{}
	for _, attribute := range file.Strings {
		values[attribute.Key[strings.LastIndexByte(attribute.Key, '.')+1:]] = attribute.Value
	}
	config := Config{Name: strings.TrimSuffix(filepath.Base(path), ".launch"), Type: file.Type, path: path, template: lang.Template{
		Args:        splitArguments(values["PROGRAM_ARGUMENTS"]),
		RuntimeArgs: splitArguments(values["VM_ARGUMENTS"]),
		Dir:         values["WORKING_DIRECTORY"],
	}}
	for _, attribute := range file.Maps {
		for _, variable := range attribute.Entries {
			if strings.HasSuffix(attribute.Key, ".environmentVariables") {
				config.template.Env = append(config.template.Env, variable.Key+"="+variable.Value)
			}
		}
	}
	// A container is the handle of a project, a source folder or, after a <, a package.
	_, container, _ := strings.Cut(values["CONTAINER"], "<")
	method, _, _ := strings.Cut(values["TESTNAME"], "(")
	target := cmp.Or(strings.TrimSuffix(values["MAIN_TYPE"]+"#"+method, "#"), container)
	if target != "" && strings.Contains(strings.ToLower(file.Type), "junit") {
		config.tests = []string{target}
	} else {
		config.program = values["MAIN_TYPE"]
	}
	return []Config{config}, nil
}

// eclipseLocation finds a path whose first part names an Eclipse project, which may be the root or a folder of it.
func eclipseLocation(root, config, variable, resource string) string {
	name, rest, _ := strings.Cut(strings.TrimPrefix(resource, "/"), "/")
	if variable == "project_loc" {
		rest = ""
	}
	if info, err := os.Stat(filepath.Join(root, name)); name != "" && err == nil && info.IsDir() && name != filepath.Base(root) {
		return filepath.Join(root, name, rest)
	}
	for dir := filepath.Dir(config); text.Within(root, dir) && dir != root; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".project")); err == nil && (name != "" || variable == "project_loc") {
			return filepath.Join(dir, rest)
		}
	}
	return filepath.Join(root, rest)
}

// words is a JSON list of strings, or one string that is split into a list.
type words []string

func (w *words) UnmarshalJSON(raw []byte) error {
	var line string
	if json.Unmarshal(raw, &line) == nil {
		*w = splitArguments(line)
		return nil
	}
	return json.Unmarshal(raw, (*[]string)(w))
}

func readVSCode(path, content string) ([]Config, error) {
	var file struct {
		Configurations []struct {
			Program, MainClass, Module                        string
			Name, Type, Cwd                                   string
			Args, VMArgs, RuntimeArgs, BuildFlags, PythonArgs words
			Env                                               map[string]any
			EnvFile                                           any
		}
	}
	standard, err := hujson.Standardize([]byte(content))
	if err == nil {
		err = json.Unmarshal(standard, &file)
	}
	if err != nil {
		return nil, err
	}
	var configs []Config
	for _, given := range file.Configurations {
		config := Config{Name: given.Name, Type: given.Type, path: path, template: lang.Template{
			Args:        given.Args,
			RuntimeArgs: slices.Concat(given.VMArgs, given.RuntimeArgs, given.BuildFlags, given.PythonArgs),
			Dir:         given.Cwd,
		}}
		config.program = cmp.Or(given.Program, given.MainClass, given.Module)
		for _, name := range slices.Sorted(maps.Keys(given.Env)) {
			value, isText := given.Env[name].(string)
			written, _ := json.Marshal(given.Env[name])
			if !isText && given.Env[name] != nil {
				value = string(written)
			}
			config.template.Env = append(config.template.Env, name+"="+value)
		}
		files, isList := given.EnvFile.([]any)
		if !isList {
			files = []any{given.EnvFile}
		}
		for _, file := range files {
			name, _ := file.(string)
			if name != "" {
				config.envFiles = append(config.envFiles, name)
			}
		}
		configs = append(configs, config)
	}
	return configs, nil
}
