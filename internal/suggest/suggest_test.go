package suggest

import (
	"strings"
	"testing"
)

func TestPhrase(t *testing.T) {
	for _, c := range []struct{ name, candidates, want string }{
		{"singal", "signal data", `did you mean "signal"?`},
		{"TTBAR", "ttbar wjets ttbar", `did you mean "ttbar"?`},
		{"mass", "sr/mass data cr/mass", `did you mean "cr/mass" or "sr/mass"?`},
		{"zzz", "ab cd ef", `the choices are "ab", "cd" and "ef"`},
		{"zzz", "a b c d e f g h i j", `the choices are "a", "b", "c", "d", "e", "f", "g", "h" and 2 more`},
		{"zzz", "a\x1b", `the only choice is "a\x1b"`},
		{"zzz", "", "there are none"},
	} {
		if got := Phrase(c.name, strings.Fields(c.candidates)); got != c.want {
			t.Errorf("Phrase(%q) = %s, want %s", c.name, got, c.want)
		}
	}
}

func TestDistance(t *testing.T) {
	for pair, want := range map[[2]string]int{{"kitten", "sitting"}: 3, {"ab", "ba"}: 1, {"", "abc"}: 3, {"abc", ""}: 3} {
		if got := distance([]rune(pair[0]), []rune(pair[1])); got != want {
			t.Errorf("distance%q = %d, want %d", pair, got, want)
		}
	}
}
