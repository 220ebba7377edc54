package watch

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// statusOf opens the file, since os.Stat does not give the change time on Windows.
func statusOf(path string) fileStatus {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return fileStatus{err: err}
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, share, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return fileStatus{err: err}
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return fileStatus{err: err}
	}
	if info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		return fileStatus{err: errNotRegular}
	}
	var basic struct {
		Creation, Access, Write, Change windows.Filetime
		Attributes                      uint64
	}
	err = windows.GetFileInformationByHandleEx(
		handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)),
	)
	if err != nil {
		return fileStatus{err: err}
	}
	stamp := Stamp{
		Size:       int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		ModTime:    basic.Write.Nanoseconds(),
		ChangeTime: basic.Change.Nanoseconds(),
		Inode:      uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}
	return fileStatus{stamp: stamp, names: int(info.NumberOfLinks)}
}
