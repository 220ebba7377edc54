package java

import (
	"regexp"

	"sextant/internal/engines"
)

const temurin = "https://github.com/adoptium/temurin21-binaries/releases/download/jdk-21.0.10%2B7/OpenJDK21U-jdk_"

// JDK is the Java that the language server runs on. Its path is the JDK's home.
var JDK = engines.Program{
	Name:     "jdk",
	Title:    "JDK",
	Language: "java",
	Version:  "21.0.10",
	Tested:   engines.Range{Min: "21", Below: "22"},
	Probe: engines.Folder{
		Within: []string{"Contents/Home", "lib/jvm", "Library/lib/jvm", "libexec/openjdk.jdk/Contents/Home", "libexec", "lib/openjdk"},
		Needs:  []string{"bin/java*", "bin/javac*"},
		Wants: map[string]string{
			"lib/src.zip": "This JDK has no lib/src.zip, so its classes are shown decompiled; " +
				"`sextant engines install java` provides one with sources.",
		},
		VersionFile: "release",
		Version:     regexp.MustCompile(`(?m)^JAVA_VERSION="([^"]+)"`),
		Trial:       []string{"bin/java", "-version"},
	},
	Command: "java",
	Homes: []string{
		"$JAVA_HOME", "/usr/lib/jvm/*", "/usr/lib64/jvm/*",
		"/Library/Java/JavaVirtualMachines/*", "~/Library/Java/JavaVirtualMachines/*",
		"$ProgramFiles/Eclipse Adoptium/*", "$ProgramFiles/Java/*", "$ProgramFiles/Microsoft/jdk-*",
		"/opt/homebrew/opt/openjdk@21", "/usr/local/opt/openjdk@21", "/home/linuxbrew/.linuxbrew/opt/openjdk@21",
		"$SDKMAN_DIR/candidates/java/*", "~/.sdkman/candidates/java/*", "~/.jdks/*", "~/.gradle/jdks/*",
		"~/.local/share/mise/installs/java/*", "~/.asdf/installs/java/*",
	},
	Recipes: []engines.Recipe{
		engines.Conda{Package: "openjdk"},
		engines.Homebrew{Formula: "openjdk@21"},
		engines.Archive{
			"linux/amd64": {
				URL:    temurin + "x64_linux_hotspot_21.0.10_7.tar.gz",
				SHA256: "ea3b9bd464d6dd253e9a7accf59f7ccd2a36e4aa69640b7251e3370caef896a4",
			},
			"linux/arm64": {
				URL:    temurin + "aarch64_linux_hotspot_21.0.10_7.tar.gz",
				SHA256: "357fee29fb0d5c079f6730db98b28942df13a6eed426f6c61cd4ad703ab27b9a",
			},
			"darwin/amd64": {
				URL:    temurin + "x64_mac_hotspot_21.0.10_7.tar.gz",
				SHA256: "7484d5d4cdb02fc17a842ab86ddac2524a0365066659c46b2e258c64152379cd",
			},
			"darwin/arm64": {
				URL:    temurin + "aarch64_mac_hotspot_21.0.10_7.tar.gz",
				SHA256: "01ca390455216ca27bdddf8cfad51aaedb4f90e1e23aad9bfd9e90caaa2c5f1b",
			},
			"windows/amd64": {
				URL:    temurin + "x64_windows_hotspot_21.0.10_7.zip",
				SHA256: "08cae782814f027f8b159d6b68823f0f87422eb475c1a0ea1abc7a4357aaf11f",
			},
			"windows/arm64": {
				URL:    temurin + "aarch64_windows_hotspot_21.0.10_7.zip",
				SHA256: "0e1f016cd74c05ab4fe2b2a839f6439e3dc516c9bb201bfb75d12b3fb2a63334",
			},
		},
	},
}

// JDTLS is the Java language server. Its path is the folder that holds plugins.
var JDTLS = engines.Program{
	Name:     "jdtls",
	Title:    "Eclipse JDT LS",
	Language: "java",
	Version:  "1.57.0",
	// Our plugin uses the server's internals, which change between versions.
	Tested: engines.Range{Min: "1.57", Below: "1.58"},
	Probe: engines.Folder{
		Within:      []string{"libexec/jdtls", "Library/libexec/jdtls", "libexec", "share/java/jdtls", "server"},
		Needs:       []string{"plugins/org.eclipse.equinox.launcher_*", "config_*"},
		VersionFile: "plugins/org.eclipse.jdt.ls.core_*.jar",
		Version:     regexp.MustCompile(`core_(\d+\.\d+\.\d+)`),
	},
	Command: "jdtls",
	Homes: []string{
		"$JDTLS_HOME", "/usr/share/java/jdtls",
		"/opt/homebrew/opt/jdtls", "/usr/local/opt/jdtls", "/home/linuxbrew/.linuxbrew/opt/jdtls",
		"~/.local/share/nvim/mason/packages/jdtls", "$LOCALAPPDATA/nvim-data/mason/packages/jdtls",
		"~/.vscode/extensions/redhat.java-*", "~/.vscode-server/extensions/redhat.java-*", "~/.cursor/extensions/redhat.java-*",
	},
	Recipes: []engines.Recipe{
		engines.Conda{Package: "jdtls", NoDeps: true},
		engines.Homebrew{Formula: "jdtls"},
		engines.Archive{engines.AnyPlatform: {
			URL:    "https://download.eclipse.org/jdtls/milestones/1.57.0/jdt-language-server-1.57.0-202602261110.tar.gz",
			SHA256: "f7ffa93fe1bbbea95dac13dd97cdcd25c582d6e56db67258da0dcceb2302601e",
		}},
	},
}

// Gradle imports the Gradle projects that have no wrapper. Its path is the
// folder that holds lib.
var Gradle = engines.Program{
	Name:     "gradle",
	Title:    "Gradle",
	Language: "java",
	Version:  "8.11.1",
	Optional: true,
	// Earlier versions do not run on Java 21.
	Tested: engines.Range{Min: "8.5", Below: "10"},
	Probe: engines.Folder{
		Within:      []string{"share/gradle-*", "Library/share/gradle-*", "libexec", "libexec/gradle"},
		VersionFile: "lib/gradle-launcher-*.jar",
		Version:     regexp.MustCompile(`launcher-(\d.*)\.jar`),
	},
	Command: "gradle",
	Homes: []string{
		"$GRADLE_HOME", "$SDKMAN_DIR/candidates/gradle/*", "~/.sdkman/candidates/gradle/*",
		"/opt/homebrew/opt/gradle*", "/usr/local/opt/gradle*", "/home/linuxbrew/.linuxbrew/opt/gradle*",
		"/opt/gradle/*", "/usr/share/java/gradle",
	},
	Recipes: []engines.Recipe{
		engines.Conda{Package: "gradle", NoDeps: true},
		engines.Homebrew{Formula: "gradle@8"},
		engines.Archive{engines.AnyPlatform: {
			URL:    "https://services.gradle.org/distributions/gradle-8.11.1-bin.zip",
			SHA256: "f397b287023acdba1e9f6fc5ea72d22dd63669d59ed4a289a29b1a76eee151c6",
		}},
	},
}
