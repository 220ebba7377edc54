package suite

import "fmt"

// freshnessTests are those that every language must pass.
var freshnessTests = []string{
	"TestScripts",
	"TestEachLanguageAnswersEveryKindOfQuestion",
	"TestAnErrorInAnUnopenedCallerComesAndGoesWithEachEdit",
	"TestCallsInNewPackagesCountAtOnce",
	"TestAnEditThatKeepsSizeAndTimeIsSeen",
	"TestAProjectWithAnAwkwardNameAndLinksIsServedAndLeftAlone",
	"TestReadsChangeNothingInTheProject",
}

var rustSubject = &testLanguage{
	name: "rust", only: append([]string{"TestRunningAndDebugging", "TestEveryOccurrenceIsInExactlyOneClass"}, freshnessTests...), caches: []string{".cargo/registry"},
	symbol: "shop::store::lookup", declaration: "src/store.rs", uses: 3,
	valid: "key: &str", broken: "key: &i32", caller: "src/main.rs",
	runFixture: &runFixture{size: "cart->size"},
	// No other new file joins the build without an edit elsewhere.
	newCaller: func(n int) (string, string) {
		return fmt.Sprintf("src/bin/extra%d/main.rs", n), "fn main() {\n    shop::store::lookup(\"extra\");\n}\n"
	},
}

func init() {
	// Without rustup's toolchains, the pinned one is used.
	rustSubject.setUp = func(home string) error {
		return setVariables("RUSTUP_HOME="+home+"/.rustup", "CARGO_HOME="+home+"/.cargo")
	}
	if rounds(1) > 1 {
		rustSubject.only = append(
			rustSubject.only,
			"TestRandomBatchesOfEditsGiveTheRightAnswers",
			"TestAnswersAfterABranchSwitchEqualThoseOfAColdStart",
		)
	}
	subjects = append(subjects, rustSubject)
}
