package load

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTheLabelsOfACovarianceTable(t *testing.T) {
	for _, c := range [][3]string{
		{"region,mm,ee\nmm,4,1\nee,1,9\n", "", "[mm ee]"},
		{"mm,ee\n4,1\n1,9\n", "", "[mm ee]"},
		{"mm,ee\n4,1\n1,9\n", ":unlabelled", "[]"},
		{"bin1,bin2\n4,1\n1,9\n", "", "[]"},
		{"#: name: C\nFirst,Second,Covariance\nmm,mm,4\nmm,ee,1\nee,ee,9\n", "", "[mm ee]"},
	} {
		path := filepath.Join(t.TempDir(), "c.csv")
		if err := os.WriteFile(path, []byte(c[0]), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := new(Reader).Covariance(path+c[1], "")
		if err != nil || fmt.Sprint(got.Matrix, got.Labels) != "[[4 1] [1 9]] "+c[2] {
			t.Errorf("%q gave %v, %v", c[0], got, err)
		}
	}
}
