package text

import (
	"net/url"
	"path"
	"runtime"
	"strings"
)

// URI returns the file URI of an absolute path.
func URI(file string) string { return uriOf(file, runtime.GOOS == "windows") }

// PathOf returns the path that a file URI names, and whether it is one.
func PathOf(uri string) (string, bool) { return pathOf(uri, runtime.GOOS == "windows") }

func uriOf(file string, windows bool) string {
	u := url.URL{Scheme: "file", Path: file}
	if windows {
		u.Path = strings.ReplaceAll(file, `\`, "/")
		if share, remote := strings.CutPrefix(u.Path, "//"); remote {
			u.Host, share, _ = strings.Cut(share, "/")
			u.Path = share
		}
		u.Path = "/" + u.Path
	}
	return u.String()
}

// pathOf is more lenient than url.Parse: clients leave spaces, # and % unescaped,
// and engines write one slash or three.
func pathOf(uri string, windows bool) (string, bool) {
	const scheme = "file:/"
	if len(uri) < len(scheme) || !strings.EqualFold(uri[:len(scheme)], scheme) {
		return "", false
	}
	file, host := uri[len(scheme)-1:], ""
	if rest, hasHost := strings.CutPrefix(file, "//"); hasHost {
		host, rest, _ = strings.Cut(rest, "/")
		file = "/" + rest
	}
	if unescaped, err := url.PathUnescape(file); err == nil {
		file = unescaped
	}
	file = path.Clean(file)
	if strings.EqualFold(host, "localhost") {
		host = ""
	}
	if !windows {
		return file, host == ""
	}
	switch {
	case len(host) == 2 && host[1] == ':':
		file = strings.ToUpper(host) + file
	case host != "":
		file = "//" + host + file
	case len(file) >= 3 && file[2] == ':':
		file = strings.ToUpper(file[1:2]) + file[2:]
	}
	return strings.ReplaceAll(file, "/", `\`), true
}
