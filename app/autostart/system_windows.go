package autostart

import (
	"errors"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const (
	runKey = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvedKey is where Task Manager notes that the user turned an item off.
	approvedKey = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
)

func location(name string) string { return `HKEY_CURRENT_USER\` + runKey + `\` + name }

func install(name string, command []string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer func() { _ = key.Close() }()
	if err := key.SetStringValue(name, windows.ComposeCommandLine(command)); err != nil {
		return err
	}
	return deleteValue(approvedKey, name)
}

func uninstall(name string) error { return deleteValue(runKey, name) }

func installed(name string) bool {
	if _, found := readValue(runKey, name); !found {
		return false
	}
	// An odd first byte means off.
	approval, _ := readValue(approvedKey, name)
	return len(approval) == 0 || approval[0]%2 == 0
}

// readValue returns the value's bytes if it is binary, and whether it exists at all.
func readValue(path, name string) (data []byte, found bool) {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.QUERY_VALUE)
	if err != nil {
		return nil, false
	}
	defer func() { _ = key.Close() }()
	data, _, err = key.GetBinaryValue(name)
	return data, err == nil || errors.Is(err, registry.ErrUnexpectedType)
}

func deleteValue(path, name string) error {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.SET_VALUE)
	if err == nil {
		defer func() { _ = key.Close() }()
		err = key.DeleteValue(name)
	}
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}
