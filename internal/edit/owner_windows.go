package edit

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a file inherits its folder's access list.
func keepOwner(*os.File, fs.FileInfo) {}

func inodeOf(fs.FileInfo) uint64 { return 0 }
