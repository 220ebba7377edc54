package engines

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// unpack extracts an archive through an os.Root, which refuses any entry that would land outside the target.
// The URL gives its format, and command names the executable that a plain .gz holds.
func unpack(ctx context.Context, archive, url, command, target string) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if strings.HasSuffix(url, ".zip") {
		return unpackZip(ctx, archive, root)
	}
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	inflated, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	if !strings.HasSuffix(url, ".tar.gz") {
		return writeEntry(root, command, 0o755, inflated)
	}
	return unpackTar(ctx, tar.NewReader(inflated), root)
}

func unpackTar(ctx context.Context, entries *tar.Reader, root *os.Root) error {
	for ctx.Err() == nil {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		name := path.Clean(header.Name)
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		switch header.Typeflag {
		case tar.TypeDir:
			err = root.MkdirAll(name, 0o755)
		case tar.TypeSymlink:
			err = root.Symlink(header.Linkname, name)
		case tar.TypeLink:
			err = root.Link(header.Linkname, name)
		case tar.TypeReg:
			err = writeEntry(root, name, header.FileInfo().Mode(), entries)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func unpackZip(ctx context.Context, archive string, root *os.Root) error {
	entries, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer func() { _ = entries.Close() }()
	for _, entry := range entries.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := unpackZipEntry(entry, root); err != nil {
			return err
		}
	}
	return nil
}

func unpackZipEntry(entry *zip.File, root *os.Root) error {
	name := path.Clean(entry.Name)
	if entry.Mode().IsDir() {
		return root.MkdirAll(name, 0o755)
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	return writeEntry(root, name, entry.Mode(), content)
}

// writeEntry keeps only the execute bits of the mode, so that the owner can
// always remove the file again.
func writeEntry(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
