package java

import (
	"path/filepath"
	"regexp"
	"slices"

	"sextant/internal/lang"
)

// jarName matches an artifact's file, and gives its name without the version.
var jarName = regexp.MustCompile(`^(.+?)-\d.*\.jar$`)

// joinGaps says where code may use another joined folder's without being compiled against its sources.
func (e *engine) joinGaps(l *layout) (gaps []lang.Gap) {
	folders := e.options.Folders()
	if len(folders) == 1 {
		return nil
	}
	built := slices.DeleteFunc(slices.Clone(l.projects), func(p *project) bool { return p.loose })
	for _, p := range built {
		home := folders.Of(p.files[0])
		others := slices.DeleteFunc(slices.Clone(built), func(other *project) bool { return folders.Of(other.files[0]) == home })
		if len(others) > 0 && filepath.Base(p.unit.BuildFile) != "pom.xml" {
			gap := lang.Gap{
				Path:   home,
				Reason: "Java references cross joined folders only between Maven builds, so those between this folder and the others are not covered",
			}
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
			continue
		}
		for _, entry := range p.unit.Classpath {
			name := jarName.FindStringSubmatch(filepath.Base(entry))
			if name == nil || !slices.ContainsFunc(others, func(other *project) bool { return other.unit.Name == name[1] }) {
				continue
			}
			gap := lang.Gap{
				Path: p.unit.BuildFile,
				Reason: "it is compiled against " + name[0] + ", not the joined module of that name, so references between " +
					"them are not covered",
			}
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}
