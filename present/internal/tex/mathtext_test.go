package tex

import (
	"strings"
	"testing"
)

func TestMathtext(t *testing.T) {
	for label, want := range map[string]string{
		"top_norm <5% {a}^b #1":      "top_norm <5% {a}^b #1",
		"costs $5":                   `costs \$5`,
		Literal(`$a$ C:\new`):        `\$a\$ C:\new`,
		"_hidden":                    `$\_$hidden`,
		`\\$x$`:                      `$\backslash x$`,
		`$m_{\tilde\chi_1^0}$ [GeV]`: `$m_{\tilde{\chi }_{\mathrm{1}}^{\mathrm{0}}}$ [GeV]`,
		`$\sqrt s = 13.6\,\TeV$`:     `$\sqrt{s}=\mathrm{13.6}\, \mathrm{TeV}$`,
		`$a \to b \le c$`:            `$a\rightarrow b\leq c$`,
		`\textbf{Toy} data`:          `$\mathbf{Toy}$ data`,
		`$\mathcal{B}$`:              `$\mathcal{B}$`,
		`$5% #a$`:                    `$\mathrm{5}\%\# a$`,
		`$\nosuch x$`:                `$\backslash \mathrm{nosuch}x$`,
		`$x^a^b$`:                    `$x^{a}{}^{b}$`,
		`$\frac{a$`:                  `$\frac{a\$}{{}}$`,
		"$$":                         "",
	} {
		if got := Mathtext(label); got != want {
			t.Errorf("%s gives %s, want %s", label, got, want)
		}
	}
}

func TestDeepMathtextIsShownAsTyped(t *testing.T) {
	formula := strings.Repeat("x^{", maxMathDepth+1) + "x" + strings.Repeat("}", maxMathDepth+1)
	if got, want := Mathtext("$"+formula+"$"), `\$`+formula+`\$`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
