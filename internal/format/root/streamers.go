package root

import (
	"errors"
	"slices"
	"strings"
)

// A file describes each class that it holds by a TStreamerInfo: its members, in the order in which they are written.

// maxMembers bounds those of one class, and maxNesting how deep classes and collections lie within one another.
const maxMembers, maxNesting = 2000, 64

// A description is a TStreamerInfo.
type description struct {
	version, checksum int64
	members           []member
	hasCounter        bool
}

// A member is a base class, or a data member.
type member struct {
	name   string
	isBase bool
	*layout
	// counter is the position of the member that holds the length of a counted array.
	counter int
}

// A layout says how a value is written.
type layout struct {
	form form
	// letter is the type of a number, or of the numbers in an array, as cursor.number takes it.
	letter byte
	length int64
	class  string
	// item is what a collection holds, and key the first of each pair in a map.
	item, key *layout
	// headed says that a length and a version precede a string or a collection, as they do unless it lies in another.
	headed bool
}

type form int

const (
	unknownForm form = iota
	numberForm
	fixedArrayForm
	countedArrayForm
	textForm
	objectForm
	pointerForm
	collectionForm
	// opaqueForm is not read, but begins with its length.
	opaqueForm
)

// descriptions holds the versions of each class, by its name.
type descriptions map[string][]*description

// readDescriptions reads the list that the file's header points to.
func (f *File) readDescriptions() (descriptions, error) {
	header := f.read(f.descriptionsAt, min(f.size-f.descriptionsAt, longestName))
	k := header.key()
	if header.failed || k.class != "TList" {
		return nil, errors.New("the file does not describe its classes, so it is damaged or was not closed")
	}
	r, list, err := f.object(k)
	if err != nil {
		return nil, err
	}
	all := descriptions{}
	for class, object := range r.items("TList", list) {
		if class != "TStreamerInfo" {
			continue
		}
		name, d, ok := r.description(object)
		if !ok {
			return nil, errDamaged
		}
		all[name] = append(all[name], d)
	}
	if list.failed {
		return nil, errDamaged
	}
	all.amend()
	return all, nil
}

func (r record) description(object *cursor) (class string, d *description, ok bool) {
	c := object.object()
	class = c.object().name()
	d = &description{checksum: c.int32(), version: c.int32()}
	listClass, list := r.pointer(c)
	for kind, element := range r.items(listClass, list) {
		if !d.addMember(kind, element) || len(d.members) > maxMembers {
			return class, nil, false
		}
	}
	return class, d, !c.failed && !list.failed
}

// addMember reads a TStreamerElement of some derived class.
func (d *description) addMember(kind string, object *cursor) (ok bool) {
	outer := object.object()
	if kind == "TStreamerSTLstring" {
		outer = outer.object()
	}
	c := outer.object()
	m := member{name: c.object().name(), isBase: kind == "TStreamerBase"}
	code := c.int32()
	c.int32() // Its size in memory.
	length := c.int32()
	c.take(4 + 5*4) // Its dimensions.
	typeName := c.text()
	switch {
	case m.isBase:
		m.layout = layoutOf(m.name, 0)
	case kind == "TStreamerSTL" || kind == "TStreamerSTLstring":
		m.layout = layoutOf(typeName, 0)
		if m.headed = true; length > 0 || m.form != textForm && m.form != collectionForm {
			m.form = opaqueForm
		}
	default:
		m.layout = codedLayout(code, typeName, length)
	}
	if m.form == countedArrayForm {
		outer.int32() // The version of the counter's class.
		name := outer.text()
		m.counter = slices.IndexFunc(d.members, func(earlier member) bool { return earlier.name == name && earlier.form == numberForm })
		if d.hasCounter = true; m.counter < 0 {
			m.form = unknownForm
		}
	}
	d.members = append(d.members, m)
	return !c.failed && !outer.failed
}

// codedLayout follows TVirtualStreamerInfo::EReadWrite.
func codedLayout(code int64, typeName string, length int64) *layout {
	const letters = " CSILFI D  csiliLlc " // by the code of a number; those of its arrays follow in turn
	const numbers, objects = int64(len(letters)), 60
	switch {
	case code > 0 && code < objects && letters[code%numbers] != ' ':
		form := []form{numberForm, fixedArrayForm, countedArrayForm}[code/numbers]
		return &layout{form: form, letter: letters[code%numbers], length: length}
	case length > 0 && code < 500:
		return &layout{}
	case code == 64 || code == 69: // kObjectP, kAnyP
		return &layout{form: pointerForm}
	case code > objects && code <= 68:
		return layoutOf(strings.TrimSuffix(typeName, "*"), 0)
	case code == 500 || code == 501: // kStreamer, kStreamLoop
		return &layout{form: opaqueForm}
	}
	return &layout{}
}

var numberLetters = map[string]byte{
	"double": 'D', "Double_t": 'D', "float": 'F', "Float_t": 'F', "int": 'I', "Int_t": 'I', "unsigned int": 'i', "UInt_t": 'i',
	"long": 'L', "Long64_t": 'L', "unsigned long": 'l', "ULong64_t": 'l', "short": 'S', "unsigned short": 's', "bool": 'c', "char": 'C',
}

// layoutOf reads the name of a C++ type.
func layoutOf(name string, depth int) *layout {
	name = strings.TrimPrefix(strings.TrimSpace(name), "const ")
	template, inner, _ := strings.Cut(strings.TrimSuffix(name, ">"), "<")
	switch template = strings.TrimPrefix(template, "unordered_"); {
	case depth > maxNesting || len(name) > longestName:
		return &layout{}
	case strings.HasSuffix(name, "*") || template == "unique_ptr":
		return &layout{form: pointerForm}
	case name == "string" || name == "TString":
		return &layout{form: textForm, class: name}
	case numberLetters[name] != 0:
		return &layout{form: numberForm, letter: numberLetters[name]}
	case template == "vector" || template == "set" || template == "list" || template == "deque":
		return &layout{form: collectionForm, item: layoutOf(inner, depth+1)}
	case template == "map":
		key, item, _ := strings.Cut(inner, ",")
		return &layout{form: collectionForm, key: layoutOf(key, depth+1), item: layoutOf(item, depth+1)}
	}
	return &layout{form: objectForm, class: name}
}

// amend describes the classes whose own Streamer methods write something other than the file says.
func (all descriptions) amend() {
	data := func(name, typeName string) member { return member{name: name, layout: layoutOf(typeName, 0)} }
	base := func(class string) member { return member{name: class, isBase: true, layout: layoutOf(class, 0)} }
	for class, members := range map[string][]member{
		"TNamed":        {base("TObject"), data("fName", "TString"), data("fTitle", "TString")},
		"RooAbsBinning": {base("TNamed")},
		"RooCategory":   {base("RooAbsCategoryLValue")},
		"RooRealVar": {
			base("RooAbsRealLValue"), data("_error", "double"), data("_asymErrLo", "double"), data("_asymErrHi", "double"),
			data("_binning", "RooAbsBinning*"), data("_sharedProp", "RooRealVarSharedProperties"),
		},
	} {
		all[class] = []*description{{version: anyVersion, members: members}}
	}
}

const anyVersion = -1

// find returns the description of a version of a class, or nil. A class without versions has 0, and a checksum.
func (all descriptions) find(class string, version, checksum int64) *description {
	for _, d := range all[class] {
		if d.version == anyVersion || version > 0 && d.version == version || version <= 0 && (d.checksum == checksum || checksum == 0) {
			return d
		}
	}
	return nil
}
