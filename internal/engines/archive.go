package engines

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"sextant/internal/proc"
)

// stallLimit ends a download that has gone silent. A slow one may take as long
// as it needs.
const stallLimit = time.Minute

// AnyPlatform is the key of an archive that runs everywhere.
const AnyPlatform = "any"

// Archive installs the makers' .tar.gz, .zip or .gz file. Its keys are "GOOS/GOARCH" or AnyPlatform.
type Archive map[string]Download

// Download is a file and the digest that it must have.
type Download struct{ URL, SHA256 string }

// ArchiveUnder returns the archive with a prefix before each URL.
func ArchiveUnder(prefix string, files Archive) Archive {
	whole := Archive{}
	for platform, file := range files {
		whole[platform] = Download{prefix + file.URL, file.SHA256}
	}
	return whole
}

const thisPlatform = runtime.GOOS + "/" + runtime.GOARCH

func (a Archive) download() Download { return cmp.Or(a[thisPlatform], a[AnyPlatform]) }

func (a Archive) route(context.Context, *job) (route, error) {
	if a.download() == (Download{}) {
		return 0, errors.New("no official download exists for " + thisPlatform)
	}
	return viaDownload, nil
}

func (a Archive) follow(ctx context.Context, j *job) (string, error) {
	download := a.download()
	if substitute := j.manager.options.Substitute; substitute != nil {
		download = substitute(j.program, download)
	}
	j.begin(ctx, "from "+download.URL)
	file := filepath.Join(j.scratch(), "download")
	if err := download.fetch(ctx, file, j.env, func(detail string) { j.report(ctx, detail) }); err != nil {
		return "", fmt.Errorf("downloading %s: %w", download.URL, err)
	}
	j.report(ctx, "unpacking")
	target := filepath.Join(j.folder, "archive")
	if err := unpack(ctx, file, download.URL, j.program.Name, target); err != nil {
		return "", fmt.Errorf("unpacking %s: %w", download.URL, err)
	}
	// Most archives wrap everything in one folder.
	if entries, err := os.ReadDir(target); err == nil && len(entries) == 1 && entries[0].IsDir() {
		return filepath.Join(target, entries[0].Name()), nil
	}
	return target, nil
}

func (d Download) fetch(ctx context.Context, path string, env []string, report func(detail string)) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("no data was received for %v", stallLimit)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.URL, nil)
	if err != nil {
		return err
	}
	// The digest is that of the compressed file, so nothing may inflate it.
	transport := &http.Transport{Proxy: proxyFrom(env), DisableCompression: true, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	digest := sha256.New()
	count := &meter{total: response.ContentLength, report: report, stall: stall}
	if _, err := io.Copy(io.MultiWriter(file, digest, count), response.Body); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); got != d.SHA256 {
		return fmt.Errorf("its SHA-256 is %s and should be %s", got, d.SHA256)
	}
	return nil
}

// proxyFrom reads the variables of env, which has the login shell's that this process may lack.
func proxyFrom(env []string) func(*http.Request) (*url.URL, error) {
	get := func(name string) string {
		return cmp.Or(proc.Getenv(env, name), proc.Getenv(env, strings.ToLower(name)))
	}
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(get("HTTP_PROXY"), get("ALL_PROXY")),
		HTTPSProxy: cmp.Or(get("HTTPS_PROXY"), get("ALL_PROXY")),
		NoProxy:    get("NO_PROXY"),
	}
	proxy := config.ProxyFunc()
	return func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
}

// meter reports each megabyte of a download, and puts off its stall timer.
type meter struct {
	received, total int64
	report          func(detail string)
	stall           *time.Timer
}

func (m *meter) Write(data []byte) (int, error) {
	m.stall.Reset(stallLimit)
	before := m.received >> 20
	m.received += int64(len(data))
	switch now := m.received >> 20; {
	case now == before:
	case m.total > 0:
		m.report(fmt.Sprintf("downloaded %d of %d MB", now, m.total>>20))
	default:
		m.report(fmt.Sprintf("downloaded %d MB", now))
	}
	return len(data), nil
}
