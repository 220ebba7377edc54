package watch

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// stampOf also returns the number of the file's hard links. It opens the file,
// since os.Stat does not give the change time on Windows.
func stampOf(path string) (Stamp, int, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Stamp{}, 0, err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, share, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return Stamp{}, 0, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return Stamp{}, 0, err
	}
	if info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		return Stamp{}, 0, errNotRegular
	}
	var basic struct {
		Creation, Access, Write, Change windows.Filetime
		Attributes                      uint64
	}
	err = windows.GetFileInformationByHandleEx(
		handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)),
	)
	if err != nil {
		return Stamp{}, 0, err
	}
	return Stamp{
		Size:       int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		ModTime:    basic.Write.Nanoseconds(),
		ChangeTime: basic.Change.Nanoseconds(),
		Inode:      uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}, int(info.NumberOfLinks), nil
}
