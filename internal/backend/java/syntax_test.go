package java

import "testing"

func TestPackageOf(t *testing.T) {
	for source, want := range map[string]string{
		"package a.b;": "a.b",
		"/* package x; */ // package y;\npackage a /* b */ .\n café ;": "a.café",
		`@Note("package x;") @Mark(';') package a;`:                    "a",
		"import a.B; class C { String s = \"package x;\"; }":           "",
		"package a.b\nimport c.D;":                                     "a.b",
		"package ../../etc;":                                           "",
		"package a.enum;":                                              "",
		`package a.\u0062;`:                                            "a.b",
		"@Note(B.class) package a;":                                    "a",
		"class C { String s = \"\"\"\npackage x;\"\"\"; }":             "",
		"package a.;":                                                  "",
		"/* never closed":                                              "",
		"":                                                             "",
	} {
		if got := packageOf(source); got != want {
			t.Errorf("packageOf(%q) = %q, want %q", source, got, want)
		}
	}
}

func TestDocumentationIsTheLastDocComment(t *testing.T) {
	for declaration, want := range map[string]string{
		"/** One. */ int a;": "One.",
		"// Section\r\n\r\n/**\r\n * One.\r\n *\r\n *   Two.\r\n */\r\nint a;": "One.\n\n  Two.",
		"/** Old. */ /** New. */ @Deprecated int a;":                           "New.",
		"// Section\n/// One.\n  /// Two.\nint a;":                             "One.\nTwo.",
		"/* Plain. */ int a; /** Later. */":                                    "",
		"/**/ int a; /* Later. */":                                             "",
		"//////////\nint a;":                                                   "",
	} {
		if got := documentationOf(declaration[docStart(declaration):]); got != want {
			t.Errorf("the documentation of %q is %q, want %q", declaration, got, want)
		}
	}
}

func TestDeclaresOnlyIsFalseUnlessTheOneTypeHasTheFilesName(t *testing.T) {
	for code, want := range map[string]bool{
		"package a; public final class A { class B {} }\n": true,
		"@interface A {}":                      true,
		"class A {} class B {}":                false,
		"class B extends A {}":                 false,
		"class A { void f() { } } } class B {": false,
		"class A { ":                           false,
		"@Note({B.class}) class A {}":          false,
		"@Note(A.class) class B {}":            false,
		"void main() {}":                       false,
	} {
		if got := declaresOnly(code, "A"); got != want {
			t.Errorf("declaresOnly(%q) = %v", code, got)
		}
	}
}
