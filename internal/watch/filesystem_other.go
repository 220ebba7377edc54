//go:build unix && !linux && !darwin

package watch

func checkLocal(string) error { return nil }

func (*folderHandle) stampFollowsEntries() bool { return false }
