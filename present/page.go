package present

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/report"
)

// A Page is a report, which is written as one HTML file that needs no other and no network.
// Every string of it is shown as text, and its content security policy lets only its own script run.
type Page struct {
	Title string
	// Findings state the result in words.
	Findings   []string
	Notes      []string
	Sections   []Section
	Provenance report.Provenance

	style plot.Style
}

// A Section is one topic of a Page. Its parts are shown in the order of the fields.
type Section struct {
	Title, Lead string
	Text        Text
	Figures     []PageFigure
	// Folded holds further figures, which are shown at a click on the words Fold.
	Fold   string
	Folded []PageFigure
	Tables []PageTable
}

// A PageFigure is a plot with its caption.
type PageFigure struct {
	Caption string
	plot.Figure
}

// A PageTable can be sorted by any column. A long one shows its first rows, and can be searched.
type PageTable struct {
	Caption string
	table.Table
}

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// HTML returns the page. It draws the figures on a number of threads, or on every core if that is 0.
func (p *Page) HTML(ctx context.Context, threads int) ([]byte, error) {
	figures := slices.Concat(each(p.Sections, func(s Section) []PageFigure { return slices.Concat(s.Figures, s.Folded) })...)
	drawings := make([][]byte, len(figures))
	err := parallel.For(ctx, threads, len(figures), func(_, i int) (err error) {
		drawings[i], err = figures[i].Encode(".svg")
		return err
	})
	if err != nil {
		return nil, err
	}
	nextDrawing := func() template.HTML {
		svg := drawings[0]
		drawings = drawings[1:]
		return template.HTML(svg) // package plot has escaped all text
	}
	layout, err := template.New("page").Funcs(template.FuncMap{
		"nextDrawing": nextDrawing,
		"passages":    passages,
		"indented":    func(cell string) bool { return strings.HasPrefix(cell, " ") },
		"parts":       shownParts,
		"heading":     pageHeading,
		"searched":    isSearched,
		"wide":        isWide,
		"key":         sortKey,
		"laidOut":     laidOutRows,
		"stored":      storedRows,
	}).Parse(pageHTML)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256([]byte(pageJS))
	var out bytes.Buffer
	err = layout.Execute(&out, struct {
		*Page
		Style  template.CSS
		Script template.JS
		Digest string
	}{p, template.CSS(pageCSS), template.JS(pageJS), base64.StdEncoding.EncodeToString(digest[:])})
	return out.Bytes(), err
}

// isWide reports whether a figure's many names or long texts need a row of their own.
func isWide(f PageFigure) bool {
	const mostNarrow, longName = 10, 26 // in names, and in bytes
	first := f.Panels[0]
	hasLongRows := slices.ContainsFunc(first.Y.Categories, func(name string) bool { return len(name) > longName }) ||
		slices.ContainsFunc(first.Layers, func(l plot.Layer) bool { return is[plot.Remarks](l) })
	return f.Columns > 1 && len(f.Panels) > 1 || first.Top.Label != "" || hasLongRows || min(len(first.X.Categories), len(first.Y.Categories)) > mostNarrow
}

func finiteKey(x float64) float64 { return min(max(x, -math.MaxFloat64), math.MaxFloat64) }

// sortKey has every digit of a number, or is empty where there is none.
func sortKey(x float64) string {
	return either(math.IsNaN(x), "", fmt.Sprint(finiteKey(x)))
}
