package present

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/report"
)

// These match the folders of an absolute path that starts a word or follows "=": one in quotes, which may hold spaces, and any other.
var (
	quotedFolders = lazy.Regexp(`((?:^|[\s(])['"](?:[^'"=\s]*=)*)/[^'":]*/`)
	bareFolders   = lazy.Regexp(`(^|[\s=(])/[^\s'":,]+/`)
)

// LeaveOutFolders keeps the layout of this machine off a page that will be passed on. In the notes, the command and the inputs,
// a path under the working directory becomes relative, and any other absolute path becomes the file's name.
func (p *Page) LeaveOutFolders() {
	var pairs []string
	if here, err := os.Getwd(); err == nil && filepath.Dir(here) != here {
		for _, before := range []string{" ", "=", "'", `"`} {
			pairs = append(pairs, before+here+string(filepath.Separator), before)
		}
	}
	relative := func(text string) string { return strings.NewReplacer(pairs...).Replace(" " + text)[1:] }
	folders := map[string]bool{} // of the inputs, which a note may name without quotes, spaces and all
	p.Provenance.Inputs = each(p.Provenance.Inputs, func(in report.Input) report.Input {
		in.Path = relative(in.Path)
		if folder, name := filepath.Split(in.Path); filepath.IsAbs(folder) {
			in.Path, folders[folder] = name, strings.Contains(folder, " ")
		}
		return in
	})
	shorten := func(text string) string {
		text = quotedFolders().ReplaceAllString(relative(text), "$1")
		longest := ""
		for folder, hasSpace := range folders {
			if hasSpace && strings.Contains(text, folder) && (len(folder) > len(longest) || len(folder) == len(longest) && folder < longest) {
				longest = folder
			}
		}
		return bareFolders().ReplaceAllString(strings.ReplaceAll(text, longest, ""), "$1")
	}
	p.Notes, p.Provenance.Command = each(p.Notes, shorten), shorten(p.Provenance.Command)
}
