package docs

import (
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestImportsFollowTheLayers(t *testing.T) {
	const module = "github.com/wilks-hep/wilks/"
	var rows [][]string
	for _, cell := range regexp.MustCompile("(?m)^\\| (`.*?`) \\|").FindAllStringSubmatch(pages(t)["architecture.md"], -1) {
		rows = append(rows, strings.Split(strings.ReplaceAll(cell[1], "`", ""), ", "))
	}
	layer := func(name string) int {
		for ; name != "."; name = path.Dir(name) {
			if i := slices.IndexFunc(rows, func(row []string) bool {
				return slices.Contains(row, name) || slices.Contains(row, path.Dir(name)+"/*")
			}); i >= 0 {
				return i
			}
		}
		return -1
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		name := strings.TrimPrefix(names[0], module)
		if layer(name) < 0 {
			t.Errorf("architecture.md lacks %s", name)
		}
		for _, imported := range names[1:] {
			if imported, ours := strings.CutPrefix(imported, module); ours && layer(imported) > layer(name) {
				t.Errorf("%s imports %s, which lies below it", name, imported)
			}
		}
	}
}
