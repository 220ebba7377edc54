package suite

import "fmt"

var cppSubject = &testLanguage{
	name: "cpp", only: append([]string{
		"TestEveryOccurrenceIsInExactlyOneClass",
		"TestRandomBatchesOfEditsGiveTheRightAnswers",
		"TestAnswersAfterABranchSwitchEqualThoseOfAColdStart",
		"TestEditsWhileTheEngineIsStoppedAreSeen",
		"TestAnEngineKilledDuringACallFailsItAndServesTheNext",
		"TestLinksThatLeadOutOfTheProjectAreGapsAndAreNotRead",
	}, freshnessTests...),
	symbol: "store::lookup", declaration: "include/store.h", uses: 3,
	valid: "const char *key", broken: "const long *key", caller: "app/main.cpp",
	newCaller: func(n int) (string, string) {
		return fmt.Sprintf("extra%d/extra.cpp", n), fmt.Sprintf("#include \"shop.h\"\n\nint extra%d() { return store::lookup(\"extra\"); }\n", n)
	},
}

func init() { subjects = append(subjects, cppSubject) }
