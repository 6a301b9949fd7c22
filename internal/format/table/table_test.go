package table

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
)

func TestHistogramAsPeopleSaveIt(t *testing.T) {
	want := hist.Histogram{Edges: []float64{0, 10, 30}, Sums: []float64{1200.5, 7}, Variances: []float64{4, 0.25}}
	for name, text := range map[string]string{
		"plain":          "low,high,top,top_error\n0,10,1200.5,2\n10,30,7,0.5\n",
		"spreadsheet":    "Yields, 139 fb;;;\r\n;;;\r\nLow;High;Top;Top Error\r\n0;10;1.200,5;2\r\n10;30;7;0,5\r\n;;;\r\n",
		"tabs":           "x_min\tx_max\ttop [events]\terror\r0\t10\t1 200,5\t2\r10\t30\t7\t0,5",
		"aligned":        "# low high top top_sumw2\n  0  10  1.2005e3  4\n 10  30  7  .25\n",
		"quoted":         "\"low\",\"high\",\"top\",\"top_err\",\"a \"\"b\"\"\nc\"\n0,10,\"1,200.5\",2,\"x,\ny\"\n10,30,7,0.5,\n",
		"units":          "sep=,\nbin,mass low,mass high,top,top_unc\n,[GeV],[GeV],,\nA 1,0,10,1200.5,2\n\nA 2,10,30,7,0.5\nTotal,,,1207.5,\n",
		"markdown":       "| low | high | top | top_error |\n|---|---|--:|---|\n| 0 | 10 | 1200.5 | 2 |\n| 10 | 30 | 7 | 0.5 |\n",
		"named total":    "bin,low,high,top,top_error\nA,0,10,1200.5,2\nB,10,30,7,0.5\nTotal SM,0,30,1207.5,2\n",
		"joined":         "low, high, top, top_error,\n0, 10, 1200.5, 2,\nlow, high, top, top_error,\n10, 30, 7, 0.5,\n",
		"indexed":        ",low,high,top,top_error\n0,0,10,1200.5,2\n1,10,30,7,0.5\n",
		"numeric title":  "Luminosity,139\nlow,high,top,top_error\n0,10,1200.5,2\n10,30,7,0.5\n",
		"bare units":     "low,high,top,top_error\nGeV,GeV,events,events\n0,10,1200.5,2\n10,30,7,0.5\n",
		"total first":    "low,high,top,top_error,bin\n,,1207.5,,Total\n0,10,1200.5,2,a\n10,30,7,0.5,b\n",
		"remark":         "low,high,top,top_error,note\n0,10,1200.5,2,a; b\n10,30,7,0.5,sum of 2 runs\n",
		"fenced":         "```csv\nlow,high,top,top_error\n0,１０,1200.5,2\n10,30,7,0.5\n```\n",
		"numeric column": "low,high,500,top,top_error\n0,10,1,1200.5,2\n10,30,1,7,0.5\n",
	} {
		table, err := Parse(name, []byte(text))
		if err != nil {
			t.Error(err)
			continue
		}
		got, err := table.Histogram("top")
		if err != nil {
			t.Error(err)
		} else if got.Name, got.Labels = "", nil; !reflect.DeepEqual(got.Histogram, want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestHistogramRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"a,top\n1,2\n3,\n":                "line 3: column \"top\" is empty",
		"a,top\n1,2\n3,nan\n":             "not a finite number",
		"a;top\n1;1,234\n2;5\n":           "ambiguous",
		"a,top\n1,2\n3,4\n5,6,7\n":        "line 4: the row has 3 cells",
		"a,tpo\n1,2\n":                    `did you mean "tpo"`,
		"a,top\nSR1,<0.1\nSR2,2\nSR3,3\n": "line 2: column \"top\" holds",
		"a,top\n#REF!,#REF!\n1,2\n3,4\n":  "line 2: column \"top\" holds",
		"a,top\nx,1.2 ± 0.1\ny,2 ± 0.1\n": "line 2: column \"top\" holds",
		"top,top\n1,2\n":                  "both called",
		"low,high,top\n1,2,5\n0,1,6\n":    "out of order",
		"top,top_error\n1,-2\n":           "negative",
		"a,top\n1,2\n3,4\n5,6\n7,\"8\n":   "never closed",
		"bin,top\na,1\nb,2\nSum ET,9\n":   "may be a total",
		"top [pb],x\nfb,GeV\n1,2\n":       "keep one of the two",
		"top[0],x\n1,2\ntbd,\n":           "line 3",
		"":                                "no table",
		"PK\x03\x04\x00\x00top":           "not a text table",
	} {
		table, err := Parse("test", []byte(text))
		if err == nil {
			_, err = table.Histogram("top")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func scan(text []byte, column string) (values []float64, skipped Skipped, err error) {
	r, err := NewReader("test", bytes.NewReader(text))
	if err != nil {
		return nil, skipped, err
	}
	index, err := r.Column(column)
	if err == nil {
		skipped, err = r.Scan([]int{index}, func(row []float64) { values = append(values, row[0]) })
	}
	return values, skipped, err
}

func TestScan(t *testing.T) {
	for _, c := range []struct {
		text, column string
		skipped      Skipped
	}{
		{"1.5\n-2\n", "", Skipped{}},
		{"Run 7\nx\n1,5\n−2\n", "x", Skipped{}},
		{"x\nNA\n1.5\n\n#N/A\n-2\n\n", "", Skipped{Empty: 1, Text: 2, FirstText: "NA", FirstLine: 2}},
		{"a,1.5\nb,\nc,inf\nd,-2\n", "2", Skipped{Empty: 1, Text: 1, FirstText: "inf", FirstLine: 3}},
		{"x\n#DIV/0!\n1.5\n-2\n", "x", Skipped{Text: 1, FirstText: "#DIV/0!", FirstLine: 2}},
		{"x\n1O.5\n1.5\n-2\n", "x", Skipped{Text: 1, FirstText: "1O.5", FirstLine: 2}},
		{"NA\n1.5\n-2\n", "", Skipped{Text: 1, FirstText: "NA", FirstLine: 1}},
		{"x,\n1.5,\n-2,\n", "x", Skipped{}},
		{"x;;\n1,5;;\n-2;;\n", "x", Skipped{}},
		{"a, x\n1, 1.5\n3, -2\n", "x", Skipped{}},
		{"x\nabout 2.5\n1.5\n-2\n", "x", Skipped{Text: 1, FirstText: "about 2.5", FirstLine: 2}},
		{"bin x\nSR1 1,5\nSR2 -2,0\n", "x", Skipped{}},
		{"range,x\n0 - 5,1.5\n5 - 9,-2\n", "x", Skipped{}},
		{"1,5 2,5\n-2 3\n", "1", Skipped{}},
	} {
		if got, skipped, err := scan([]byte(c.text), c.column); err != nil || !slices.Equal(got, []float64{1.5, -2}) || skipped != c.skipped {
			t.Errorf("%q gave %v, %+v, %v", c.text, got, skipped, err)
		}
	}
}

func TestShortDecimalsAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		text := strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(12)), 'f', random.IntN(15), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, err := (marks{}).parse([]byte(text)); got != want || err != nil {
			t.Fatalf("%s read as %v", text, got)
		}
	}
}

func TestMatrix(t *testing.T) {
	for _, text := range []string{
		"4,1,0\n1,9,2\n0,2,5\n", "a b c\n4 1 0\n1 9 2\n0 2 5\n", ",a,b,c\na,4,1,0\nb,1,9,2\nc,0,2,5\n",
		",0,1,2\n0,4,1,0\n1,1,9,2\n2,0,2,5\n", "4\n1,9\n0,2,5\n", "c,b,a,bin\n0,1,4,a\n2,9,1,b\n5,2,0,c\n", "a,b,c,remarks\n4,1,0,x\n,9,2,y\n,,5,z\n",
		"corr,cov,j,i\n1,4,1,1\n.2,1,2,1\n0,0,3,1\n1,9,2,2\n.3,2,3,2\n1,5,3,3\n",
		"i,j,cov\n10,10,5\n1,1,4\n1,2,1\n1,10,0\n2,2,9\n2,10,2\n",
	} {
		table, err := Parse("test", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := table.Matrix(); err != nil || !reflect.DeepEqual(got, [][]float64{{4, 1, 0}, {1, 9, 2}, {0, 2, 5}}) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestWriterKeepsTextInert(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	w.Header("=1+1", " @x", "a;-b", "a-b")
	w.Row(-1.5, -2, math.NaN(), "")
	if err, want := w.Flush(), "'=1+1,\" '@x\",a;'-b,a-b\n-1.5,-2,,\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func FuzzTable(f *testing.F) {
	f.Add([]byte("Title\nlow;high;a;a_error\n0;1;\"2,5\";1\n1;2;3;1\n"))
	f.Add([]byte("bin,s,b,b_stat,syst up [%],syst down [%],data,err\n,,,events\nee,1,2,3,4,5,6,7\n"))
	f.Add([]byte("# x y\n1 2\n3 4\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		table, err := Parse("fuzz", text)
		if err != nil {
			return
		}
		_, _, _ = table.Matrix()
		for _, name := range table.Histograms() {
			if h, err := table.Histogram(name); err == nil && len(h.Sums) != table.Rows() {
				t.Errorf("%d bins from %d rows", len(h.Sums), table.Rows())
			}
		}
	})
}

// BenchmarkScanMillion reads a column of a million values, rounded and with every digit.
func BenchmarkScanMillion(b *testing.B) {
	for name, digits := range map[string]int{"rounded": 6, "exact": -1} {
		text, random := []byte("x\n"), rand.New(rand.NewPCG(1, 2))
		for range 1000000 {
			text = append(strconv.AppendFloat(text, random.NormFloat64(), 'f', digits, 64), '\n')
		}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r, _ := NewReader("test", bytes.NewReader(text))
				if _, err := r.Scan([]int{0}, func([]float64) {}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
