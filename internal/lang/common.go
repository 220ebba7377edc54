package lang

// CommonLanguages returns common languages that Sextant detects by their files. If one has no engine, answers report
// its files as a gap instead of skipping them silently.
func CommonLanguages() []Language {
	return []Language{
		{Name: "vue", Title: "Vue", Extensions: []string{".vue"}},
		{Name: "svelte", Title: "Svelte", Extensions: []string{".svelte"}},
		{Name: "kotlin", Title: "Kotlin", Extensions: []string{".kt"}},
		{Name: "scala", Title: "Scala", Extensions: []string{".scala"}, Markers: []string{"build.sbt"}},
		{Name: "groovy", Title: "Groovy", Extensions: []string{".groovy"}},
		{Name: "csharp", Title: "C#", Extensions: []string{".cs"}},
		{Name: "php", Title: "PHP", Extensions: []string{".php"}, Markers: []string{"composer.json"}},
		{Name: "ruby", Title: "Ruby", Extensions: []string{".rb"}, Markers: []string{"Gemfile"}},
		{Name: "swift", Title: "Swift", Extensions: []string{".swift"}},
	}
}
