package load

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/analysis"
)

// Draft returns a commented analysis file, to be saved in the folder dir, for the histograms in some
// files and folders. Their roles are guessed from their names, and what cannot be guessed is marked FIXME.
func Draft(dir string, paths ...string) ([]byte, error) {
	var found []analysis.Found
	for _, path := range paths {
		for _, file := range histogramFiles(path) {
			more, err := findHistograms(dir, file)
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		}
	}
	if found == nil {
		return nil, errors.New("no histograms were found; name the files or the folder that holds them")
	}
	return analysis.Draft(found), nil
}

// histogramFiles returns a folder's ROOT, YODA and SAF files, or its tables if it has none. A file stands for itself.
func histogramFiles(path string) (paths []string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	for _, extensions := range [][]string{{".root", ".yoda", ".saf"}, {".csv", ".tsv"}} {
		for _, entry := range entries {
			name := strings.TrimSuffix(strings.ToLower(entry.Name()), ".gz")
			if !entry.IsDir() && !strings.HasPrefix(name, ".") && slices.Contains(extensions, filepath.Ext(name)) {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
		if paths != nil {
			break
		}
	}
	return paths
}

func findHistograms(dir, path string) (found []analysis.Found, err error) {
	var r Reader
	defer r.Close()
	src, err := r.open(path)
	if err != nil {
		return nil, err
	}
	for _, e := range src.list() {
		if e.Sums != nil {
			unitWeights := src.table == nil && e.Total > 0 && analysis.AreCounts(e.Sums) && (e.Variances == nil || slices.Equal(e.Variances, e.Sums))
			found = append(found, analysis.Found{File: relativePath(dir, path), Name: e.Name, Unweighted: unitWeights})
		}
	}
	return found, nil
}

// relativePath returns the way from a folder to a file, which holds even if links lead to either.
func relativePath(dir, path string) string {
	actual := func(folder string) string {
		folder, _ = filepath.Abs(folder)
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			return resolved
		}
		return folder
	}
	path = filepath.Join(actual(filepath.Dir(path)), filepath.Base(path))
	if relative, err := filepath.Rel(actual(dir), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
