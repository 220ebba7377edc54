package suite

import (
	"fmt"
	"os"
)

// In the sample, Java calls a Kotlin function. The new callers are Kotlin and Java in turn.
var kotlinSubject = &testLanguage{
	name: "kotlin",
	only: []string{
		"TestScripts", "TestRandomBatchesOfEditsGiveTheRightAnswers", "TestAnswersAfterABranchSwitchEqualThoseOfAColdStart",
	},
	allWhenLong: true,
	caches:      []string{".m2", ".gradle"},
	symbol:      "Store#lookup", declaration: "src/main/kotlin/shop/Store.kt", uses: 3,
	valid: "key: String", broken: "key: Double", caller: "src/main/java/shop/App.java",
	runFixture: &runFixture{size: "cart.size()", branches: true, output: "target"},
	newCaller: func(n int) (string, string) {
		if n%2 == 1 {
			const content = "package extra%d;\n\nclass Extra {\n  Object found = shop.Store.lookup(\"extra\");\n}\n"
			return fmt.Sprintf("src/main/java/extra%d/Extra.java", n), fmt.Sprintf(content, n)
		}
		const content = "package extra%d\n\nval found = shop.Store.lookup(\"extra\")\n"
		return fmt.Sprintf("src/main/kotlin/extra%d/Extra.kt", n), fmt.Sprintf(content, n)
	},
}

func init() {
	gradle := *kotlinSubject
	gradle.variant = "-gradle"
	gradle.only = []string{"TestRandomBatchesOfEditsGiveTheRightAnswers"}
	gradle.allWhenLong = false // The other tests do not depend on the build tool.
	gradle.prepare = func(f *fixture) {
		f.check(os.Remove(f.path("pom.xml")))
		f.write("settings.gradle", "pluginManagement { repositories { mavenCentral() } }\n")
		f.write("build.gradle", "plugins { id 'org.jetbrains.kotlin.jvm' version '2.4.10' }\nrepositories { mavenCentral() }\n")
	}
	subjects = append(subjects, kotlinSubject, &gradle)
}
