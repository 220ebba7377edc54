package java

import (
	"slices"
	"testing"
)

func TestThePathsAreCopiedOnlyWhenOneComesOrGoes(t *testing.T) {
	old := []string{"A.java", "C.java", "pom.xml"}
	if edited := pathsAfter(old, map[string]bool{"A.java": true, "Never.java": false}); &edited[0] != &old[0] {
		t.Error("an edit has copied the paths")
	}
	got := pathsAfter(old, map[string]bool{"A.java": false, "B.java": true, "pom.xml": true})
	if !slices.Equal(got, []string{"B.java", "C.java", "pom.xml"}) || old[0] != "A.java" {
		t.Errorf("got %q, and the old paths are %q", got, old)
	}
}
