package files

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stored(t *testing.T, contents string) string {
	path := filepath.Join(t.TempDir(), "input")
	must(t, os.WriteFile(path, []byte(contents), 0o600))
	return path
}

func zipped(t *testing.T, contents string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, contents)
	must(t, errors.Join(err, w.Close()))
	return out.String()
}

func TestReadText(t *testing.T) {
	for _, contents := range []string{"aµ", "\xef\xbb\xbfaµ", "\xff\xfea\x00\xb5\x00", zipped(t, "\xef\xbb\xbfaµ"), zipped(t, "aµ") + zipped(t, "")} {
		if got, err := ReadText(stored(t, contents)); err != nil || string(got) != "aµ" {
			t.Errorf("%q read as %q, %v", contents, got, err)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	long := strings.Repeat("x", 101)
	for contents, want := range map[string]string{
		long:                            "exceed the limit",
		zipped(t, long):                 "exceed the limit",
		zipped(t, long) + zipped(t, ""): "exceed the limit",
		zipped(t, "short")[:15]:         "cut short",
		"\x1f\x8b":                      "cut short",
	} {
		if _, err := readAll(stored(t, contents), true, 100); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", contents, err, want)
		}
	}
	if _, err := Read(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file gave %v", err)
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	target := stored(t, "old")
	link := target + ".link"
	must(t, os.Symlink("input", link))
	must(t, Write(link, []byte("new")))
	got, err := os.ReadFile(target)
	must(t, err)
	info, err := os.Stat(target)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(target))
	must(t, err)
	if string(got) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("got %q with mode %v among %v", got, info.Mode(), entries)
	}
}

func TestFailedWriteKeepsTheEarlierFile(t *testing.T) {
	path := stored(t, "old")
	err := WriteFrom(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrShortWrite
	})
	if got, _ := os.ReadFile(path); err == nil || string(got) != "old" {
		t.Errorf("got %q, %v", got, err)
	}
}
