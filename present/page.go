// Package report writes results as one HTML page that needs no other file and no network.
//
// Every string of a Page is shown as text. The page's content security policy lets only its own script run.
package present

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"html/template"

	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/plot"
)

// A Page is a report.
type Page struct {
	Title string
	// Findings state the result in words.
	Findings   []string
	Notes      []string
	Sections   []Section
	Provenance Provenance
}

// A Section is one topic of a Page. Its parts are shown in the order of the fields.
type Section struct {
	Title, Lead string
	// Listing is text whose columns line up.
	Listing string
	Figures []Figure
	Tables  []Table
}

// A Figure is a plot with its caption.
type Figure struct {
	Caption string
	plot.Figure
	// Wide gives it a row of its own. On a narrow screen it then scrolls, and does not shrink.
	Wide bool
}

// A Table can be sorted by any column.
type Table struct {
	Caption string
	export.Table
}

// Provenance is what it takes to make a Page again.
type Provenance struct {
	Version string `json:"version"`
	Command string `json:"command"`
	Seed    uint64 `json:"seed"`
	// Model is a digest of the model or grid as it was built.
	Model  string  `json:"model_digest"`
	Inputs []Input `json:"inputs"`
}

// An Input is a file that was read. Its digest is empty if it cannot be given.
type Input struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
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
	drawings, err := p.draw(ctx, threads)
	if err != nil {
		return nil, err
	}
	layout, err := template.New("page").Funcs(template.FuncMap{
		"drawing": func(section, figure int) template.HTML { return drawings[section][figure] },
		"grid":    gridOf,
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

// draw returns each figure of each section as SVG, in which package plot has escaped all text.
func (p *Page) draw(ctx context.Context, threads int) ([][]template.HTML, error) {
	drawings := make([][]template.HTML, len(p.Sections))
	var places [][2]int
	for i, s := range p.Sections {
		drawings[i] = make([]template.HTML, len(s.Figures))
		for k := range s.Figures {
			places = append(places, [2]int{i, k})
		}
	}
	return drawings, parallel.For(ctx, threads, len(places), func(_, index int) error {
		section, figure := places[index][0], places[index][1]
		svg, err := p.Sections[section].Figures[figure].Encode(".svg")
		drawings[section][figure] = template.HTML(svg)
		return err
	})
}
