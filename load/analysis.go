package load

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/analysis"
	"github.com/wilks-hep/wilks/internal/suggest"
)

const analysisFormat = "analysis file"

func readAnalysis(path string, text []byte, opts Options) (*document, error) {
	file, err := analysis.Parse(text)
	if err != nil {
		return nil, inFile(files.Name(path), err)
	}
	if opts.OnAnalysis != nil {
		if err := opts.OnAnalysis(path, text); err != nil {
			return nil, err
		}
	}
	r := &Reader{Dir: filepath.Dir(path)}
	r.expectUses(file)
	doc := &document{overlapping: file.Overlapping}
	doc.model, doc.grid, err = file.Resolve(files.Name(path), analysisInputs{r})
	if doc.grid == nil { // A signal point is read when its model is asked for.
		r.Close()
	}
	return doc, inFile(files.Name(path), err)
}

// analysisInputs adds what only an analysis file asks of a Reader.
type analysisInputs struct{ *Reader }

func (r analysisInputs) Path(path string) string { return r.resolve(path) }

// Matching returns the placeholders' values for each histogram that a pattern matches, by its file, its name or both.
func (r analysisInputs) Matching(pattern string) (matches []map[string]string, err error) {
	if analysis.Placeholders(pattern) == nil {
		return nil, nil
	}
	path, address, _ := strings.Cut(pattern, ":")
	name, _, err := cutSettings(address)
	if err != nil {
		return nil, err
	}
	var candidates []string
	for _, values := range analysis.MatchFiles(r.resolve(path)) {
		name := analysis.Expand(name, values)
		if analysis.Placeholders(name) == nil {
			matches = append(matches, values)
			continue
		}
		src, err := r.open(r.resolve(analysis.Expand(path, values)))
		if err != nil {
			return nil, err
		}
		if candidates = src.names(); src.root != nil {
			name = strings.TrimLeft(name, "/")
		}
		matches = append(matches, analysis.Match(name, candidates, values)...)
	}
	switch {
	case matches != nil:
		return matches, nil
	case candidates != nil:
		return nil, fmt.Errorf("no histogram matches %q with numbers in its placeholders; %s", pattern, suggest.Phrase(name, candidates))
	}
	return nil, fmt.Errorf("no file matches %q with numbers in its placeholders", r.resolve(path))
}
