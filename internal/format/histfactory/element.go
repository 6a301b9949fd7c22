package histfactory

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// An element is one tag of a file. All the elements of a file share their first error,
// after which they may return anything, so callers check only once.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       []byte
	line       int
	file       *xmlFile
}

type xmlFile struct {
	name string
	err  error
}

// schema returns the attributes and the children that ROOT allows an element.
func schema(name string) (attributes, children string) {
	const histogram = "InputFile HistoPath HistoName "
	switch name {
	case "":
		return "", "Combination Channel"
	case "Combination":
		return "OutputFilePrefix Mode", "Function Input Measurement"
	case "Function":
		return "Name Expression Dependents", ""
	case "Measurement":
		return "Name Lumi LumiRelErr BinLow BinHigh Mode ExportOnly", "POI ParamSetting ConstraintTerm Asimov"
	case "ParamSetting":
		return "Val Const", ""
	case "ConstraintTerm":
		return "Type RelativeUncertainty", ""
	case "Asimov":
		return "Name FixParams", ""
	case "Channel":
		return histogram + "Name", "Data StatErrorConfig Sample"
	case "Data":
		return histogram + "Name", ""
	case "StatErrorConfig":
		return "RelErrorThreshold ConstraintType", ""
	case "Sample":
		return histogram + "Name NormalizeByTheory", "StatError HistoSys OverallSys ShapeSys NormFactor ShapeFactor"
	case "StatError":
		return histogram + "Activate", ""
	case "HistoSys":
		return "Name InputFile HistoFileHigh HistoPathHigh HistoNameHigh HistoFileLow HistoPathLow HistoNameLow", ""
	case "OverallSys":
		return "Name High Low", ""
	case "ShapeSys":
		return histogram + "Name ConstraintType", ""
	case "NormFactor":
		return "Name Val High Low Const", ""
	case "ShapeFactor":
		return histogram + "Name Const", ""
	}
	return "", ""
}

const maxSize = 16 << 20

// parseXML returns the one top element of a file. The schema bounds the nesting.
func parseXML(name string, text []byte) (*element, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s: an XML file may have at most %d MiB", name, maxSize>>20)
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if utf8.Valid(text) { // It is ASCII, or has been converted since it was declared.
			return r, nil
		}
		if !slices.Contains([]string{"iso-8859-1", "latin1", "windows-1252"}, strings.ToLower(label)) {
			return nil, errors.New("save the file as UTF-8 or ISO-8859-1")
		}
		return charmap.Windows1252.NewDecoder().Reader(r), nil
	}
	file := &xmlFile{name: name}
	open := []*element{{file: file}}
	for file.err == nil {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			e := &element{name: token.Name.Local, attributes: token.Attr, line: line, file: file}
			e.check(parent)
			parent.children, open = append(parent.children, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.text = append(parent.text, token...)
		}
	}
	if file.err != nil {
		return nil, file.err
	}
	if len(open[0].children) != 1 {
		return nil, fmt.Errorf("%s: it must hold exactly one <Combination> or <Channel>", name)
	}
	return open[0].children[0], nil
}

func (e *element) check(parent *element) {
	_, children := schema(parent.name)
	if known := strings.Fields(children); !slices.Contains(known, e.name) {
		e.failf("HistFactory has no such element here; %s", suggest.Phrase(e.name, known))
	}
	attributes, _ := schema(e.name)
	known := strings.Fields(attributes)
	for i, a := range e.attributes {
		switch name := a.Name.Local; {
		case e.file.err != nil:
			return
		case !slices.Contains(known, name):
			e.failf("unknown attribute %q; %s", name, suggest.Phrase(name, known))
		case e.position(name) < i:
			e.failf("%s is given twice; remove one", name)
		}
	}
}

// failf records an error at this element, unless the file has one already.
func (e *element) failf(format string, args ...any) {
	if e.file.err == nil {
		e.file.err = fmt.Errorf("%s:%d: <%s>: %w", e.file.name, e.line, e.name, fmt.Errorf(format, args...))
	}
}

// all returns the children of one name.
func (e *element) all(name string) []*element {
	return slices.DeleteFunc(slices.Clone(e.children), func(c *element) bool { return c.name != name })
}

// words returns the names that the element's text lists. ROOT separates them by spaces and backslashes alone,
// so it does not know those that touch a tab or a line break; they are returned as missed.
func (e *element) words() (names, missed []string) {
	for _, word := range strings.FieldsFunc(string(e.text), func(r rune) bool { return r == ' ' || r == '\\' }) {
		if word == strings.Join(strings.Fields(word), "") {
			names = append(names, word)
		} else {
			missed = append(missed, strings.Fields(word)...)
		}
	}
	return names, missed
}

func (e *element) position(attribute string) int {
	return slices.IndexFunc(e.attributes, func(a xml.Attr) bool { return a.Name.Local == attribute })
}

func (e *element) has(attribute string) bool { return e.position(attribute) >= 0 }

// get returns an attribute, or fallback if it is absent.
func (e *element) get(attribute, fallback string) string {
	if i := e.position(attribute); i >= 0 {
		return strings.TrimSpace(e.attributes[i].Value)
	}
	return fallback
}

func (e *element) need(attribute string) string {
	value := e.get(attribute, "")
	if value == "" {
		e.failf("it needs the attribute %s", attribute)
	}
	return value
}

// number returns a required attribute as a finite number.
func (e *element) number(attribute string) float64 {
	x, err := quantity.Float(e.need(attribute))
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		e.failf("%s is %q; give a finite number, with a point for its decimals", attribute, e.need(attribute))
	}
	return x
}

func (e *element) numberOr(attribute string, fallback float64) float64 {
	if !e.has(attribute) {
		return fallback
	}
	return e.number(attribute)
}

func (e *element) flag(attribute string, fallback bool) bool {
	value, err := strconv.ParseBool(e.get(attribute, strconv.FormatBool(fallback)))
	if err != nil {
		e.failf("%s is %q; give True or False", attribute, e.get(attribute, ""))
	}
	return value
}
