package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/cli"
)

// A kind says how a keyword's value becomes a flag's, by the name of a method of Python's Request, and gives its annotation.
// The usual conversion has no name.
type kind struct{ conversion, annotation string }

var (
	kindsByName = map[string]kind{
		"covariance": {"matrix", "t.Matrix"}, "style": {"styles", "t.Styles"},
		"patch": {"patches", "t.Patches"}, "patchset": {"document", "t.Source"}, "truth": {"document", "t.Source"},
		"signal_table": {"table", "t.Table"}, "cross_sections": {"table", "t.Table"},
		"asimov": {"", "t.Hypothesis"}, "inject": {"", "t.Hypothesis"},
	}
	kindsByMeta = map[string]kind{
		"H": {"histogram", "t.Histogram"}, "PERCENT": {"percent", "float | str"}, "COLUMN": {"column", "t.Columns"},
		"FILE": {"paths", "t.Paths"}, "FILE.zip": {"paths", "t.Paths"}, "FOLDER": {"paths", "t.Path"},
		"NAME[=FROM:TO]": {"scan", "t.Scan"}, "LOW,HIGH": {"", "t.Range"}, "MU": {"", "t.Hypothesis"}, "L": {"", "float | str"},
		"X": {"", "float"}, "P": {"", "float"}, "T": {"", "float"}, "LEVEL": {"", "float"}, "GAP": {"", "float"},
		"NAME": {"", "str"}, "TEXT": {"", "str"},
	}
	kindsByType = map[string]kind{
		"bool": {"", "bool"}, "int": {"", "int"}, "uint64": {"", "int"}, "float64": {"", "float"}, "stringSlice": {"names", "t.Names"},
	}
)

func kindOf(k cli.Keyword) kind {
	if words := strings.Split(k.Type, "|"); len(words) > 1 {
		return kind{"", `Literal["` + strings.Join(words, `", "`) + `"]`}
	}
	if found, ok := kindsByType[k.Type]; ok {
		return found
	}
	if found, ok := kindsByName[k.Name]; ok {
		return found
	}
	repeats := k.Type == "stringArray" || k.Type == "PATTERN=VALUE" || strings.Contains(k.Usage, "(repeatable")
	found, ok := kindsByMeta[k.Meta]
	switch {
	case repeats && k.Meta == "H":
		return kind{"histograms", "t.Histograms"}
	case repeats && found.conversion == "":
		return kind{"settings", "t.Settings"}
	case ok:
		return found
	}
	return kind{"", "t.Words"}
}

// A group is some keywords that many functions share.
type group struct {
	name     string
	keywords []cli.Keyword
}

func keywordsOf(functions []cli.Function, words string) []cli.Keyword {
	return functions[slices.IndexFunc(functions, func(f cli.Function) bool { return f.Words == words })].Keywords
}

// sharedGroups returns the keywords that give a command its model, and those that style its figures.
func sharedGroups(functions []cli.Function) (model, style group) {
	inBoth := func(a, b string) []cli.Keyword {
		return slices.DeleteFunc(slices.Clone(keywordsOf(functions, a)), func(k cli.Keyword) bool { return !slices.Contains(keywordsOf(functions, b), k) })
	}
	return group{"Model", inBoth("load", "inspect")}, group{"Style", inBoth("plot", "dist")}
}

// takenFrom returns the keywords without the group's, if they have all of those.
func (g group) takenFrom(keywords []cli.Keyword) (rest []cli.Keyword, found bool) {
	rest = slices.DeleteFunc(slices.Clone(keywords), func(k cli.Keyword) bool { return slices.Contains(g.keywords, k) })
	if len(keywords)-len(rest) < len(g.keywords) {
		return keywords, false
	}
	return rest, true
}

func keywordModule(functions []cli.Function) string {
	var b strings.Builder
	b.WriteString(heading + `"""The keywords that many functions share, and how each keyword's value is converted."""

from __future__ import annotations

from typing import Literal, TypedDict

from . import _types as t
`)
	model, style := sharedGroups(functions)
	isSample := func(k cli.Keyword) bool { return k.Name == "signal" || k.Name == "background" || k.Name == "data" }
	edits := slices.DeleteFunc(slices.Clone(model.keywords), isSample)
	samples, _ := group{keywords: edits}.takenFrom(model.keywords)
	drawing, _ := style.takenFrom(keywordsOf(functions, "plot"))
	drawing = slices.DeleteFunc(slices.Clone(drawing), func(k cli.Keyword) bool { return k.Name == "figure" || k.Name == "output_file" })
	writeTypedDict(&b, "EditKeywords(TypedDict, total=False)", append(edits, cli.Keyword{Name: "patches", Type: "stringArray"}))
	writeTypedDict(&b, "ModelKeywords(EditKeywords, total=False)", samples)
	writeTypedDict(&b, "StyleKeywords(TypedDict, total=False)", style.keywords)
	writeTypedDict(&b, "PlotKeywords(StyleKeywords, total=False)", drawing)
	b.WriteString("\n\nclass ModelStyleKeywords(ModelKeywords, StyleKeywords):\n    pass\n\n\n")

	fmt.Fprintf(&b, "MODEL_HELP = \"\"\"\n%s\"\"\"\n", keywordHelp(model.keywords, "    "))
	fmt.Fprintf(&b, "PLOT_HELP = \"\"\"\n%s\"\"\"\n", keywordHelp(slices.Concat(drawing, style.keywords), "    "))
	reading := []string{`"patches"`}
	for _, k := range keywordsOf(functions, "test") {
		if k.Reads {
			reading = append(reading, strconv.Quote(k.Name))
		}
	}
	fmt.Fprintf(&b, "\n# With these, a command reads the model's inputs again.\nREADING = {\n%s}\n", wrapped(strings.Join(reading, ", ")+",", "    ", ""))
	var styling []string
	for _, k := range style.keywords {
		styling = append(styling, strconv.Quote(k.Name))
	}
	fmt.Fprintf(&b, "STYLING = {\n%s}\n", wrapped(strings.Join(styling, ", ")+",", "    ", ""))
	fmt.Fprintf(&b, "\n_MODEL = {\n%s}\n_STYLE = {\n%s}\nCONVERSIONS = {\n", conversions(model.keywords, "    "), conversions(style.keywords, "    "))
	for _, f := range functions {
		own, shared := f.Keywords, []string{}
		for _, g := range []group{model, style} {
			var found bool
			if own, found = g.takenFrom(own); found {
				shared = append(shared, "**_"+strings.ToUpper(g.name)+",")
			}
		}
		if items := conversions(own, "        ", shared...); items != "" {
			fmt.Fprintf(&b, "    %q: {\n%s    },\n", f.Words, items)
		}
	}
	return b.String() + "}\n"
}

func writeTypedDict(b *strings.Builder, head string, keywords []cli.Keyword) {
	fmt.Fprintf(b, "\n\nclass %s:\n", head)
	for _, k := range keywords {
		annotation := kindOf(k).annotation
		if k.Name == "patches" {
			annotation = kindsByName["patch"].annotation
		}
		fmt.Fprintf(b, "    %s: %s | None\n", k.Name, annotation)
	}
}

// conversions lists the keywords that are not converted in the usual way, as the items of a dict.
func conversions(keywords []cli.Keyword, indent string, items ...string) string {
	const joint = "\x00" // keeps an item on one line
	for _, k := range keywords {
		if conversion := kindOf(k).conversion; conversion != "" {
			items = append(items, fmt.Sprintf("%q:%s%q,", k.Name, joint, conversion))
		}
	}
	if len(items) == 0 {
		return ""
	}
	return strings.ReplaceAll(wrapped(strings.Join(items, " "), indent, ""), joint, " ")
}

func keywordHelp(keywords []cli.Keyword, indent string) (help string) {
	for _, k := range keywords {
		usage := strings.NewReplacer(" (repeatable)", "", "repeatable; ", "", `\`, `\\`).Replace(k.Usage)
		if !slices.Contains([]string{"", "0", "false", "[]"}, k.Default) {
			usage += " (default: " + k.Default + ")"
		}
		help += wrapped(k.Name+": "+usage+".", indent, "    ")
	}
	return help
}
