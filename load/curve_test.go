package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const limitsInYAML = `independent_variables:
- header: {name: m, units: TeV}
  values: [{value: 1}, {value: 2}, {low: 2, high: 4}]
dependent_variables:
- header: {name: Observed, units: fb}
  values: [{value: 5}, {value: "-"}, {value: 3}]
- header: {name: Expected, units: fb}
  values: [{value: 6}, {value: 5}, {value: 4}]
`

var curveCases = []struct{ text, choice, want string }{
	{"m [GeV],xs [pb],uncertainty [%]\n100,2,5\n200,1,6\n", "", "{[m xs] [GeV pb] [[[100 2] [200 1]]]}"},
	{"m (GeV);a (fb);b (fb)\n100;2,5;7\n200;1,5;8\n", ":a", "{[m a] [GeV fb] [[[100 2.5] [200 1.5]]]}"},
	{"a,b,c\n1,2,3\n4,5,6\n", ":c,b", "{[c b] [ ] [[[3 2] [6 5]]]}"},
	{"a,b,c\n1,2,3\n4,5,6\n", "", "adding :Y or :X,Y"},
	{"a,b\n1,2\n4,x\n", "", "line 3"},
	{"contour,piece,x,y\nobserved,1,1,2\nobserved,1,3,4\nobserved,2,5,6\nexpected,1,7,8\n", ":observed", "[[[1 2] [3 4]] [[5 6]]]}"},
	{"contour,piece,x,y\nobserved,1,1,2\nexpected,1,7,8\n", "", `"expected" and "observed"`},
	{limitsInYAML, ":Observed", "{[m Observed] [TeV fb] [[[1 5]] [[3 3]]]}"},
	{limitsInYAML, "", "Expected"},
	{"#: name: Contour\nM(stop) [GeV],M(LSP) [GeV]\n400,200\n700,250\n600,0\n", "", "{[M(stop) M(LSP)] [GeV GeV] [[[400 200] [700 250] [600 0]]]}"},
}

func TestReadCurve(t *testing.T) {
	path := filepath.Join(t.TempDir(), "curve")
	for _, c := range curveCases {
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(ReadCurve(path + c.choice)); !strings.Contains(got, c.want) {
			t.Errorf("%q%s gives %s, want %s", c.text, c.choice, got, c.want)
		}
	}
}

func FuzzCurve(f *testing.F) {
	for _, c := range curveCases {
		f.Add(c.text, strings.TrimPrefix(c.choice, ":"))
	}
	f.Fuzz(func(_ *testing.T, text, choice string) {
		if src, err := parseSource("curve", []byte(text)); err == nil {
			_, _ = src.curve(choice)
		}
	})
}
