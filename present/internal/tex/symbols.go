package tex

import (
	"strings"
	"unicode/utf8"
)

// symbolTable lists each command that stands for one character, followed by that character.
const symbolTable = ` alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι
 kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω
 Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
 ell ℓ hbar ℏ infty ∞ partial ∂ nabla ∇ int ∫ sum ∑ prod ∏ prime ′ dagger † circ ∘ degree ° ast ∗ star ⋆ bullet •
 times × cdot · pm ± mp ∓ div ÷ oplus ⊕ otimes ⊗ odot ⊙ cap ∩ cup ∪ perp ⊥ parallel ∥
 rightarrow → to → longrightarrow → leftarrow ← leftrightarrow ↔ Rightarrow ⇒ uparrow ↑ downarrow ↓
 leq ≤ le ≤ geq ≥ ge ≥ neq ≠ ne ≠ lt < gt > approx ≈ sim ∼ simeq ≃ equiv ≡ propto ∝ in ∈ ll ≪ gg ≫ lesssim ≲ gtrsim ≳
 langle ⟨ rangle ⟩ mid | vert | lvert | rvert | ldots … dots … cdots ⋯ backslash \ `

func symbol(name string) (r rune, ok bool) {
	_, rest, ok := strings.Cut(symbolTable, " "+name+" ")
	r, _ = utf8.DecodeRuneInString(rest)
	return r, ok && utf8.RuneCountInString(name) > 1
}

// symbolName returns the first command for a character beyond ASCII.
func symbolName(r rune) (name string, ok bool) {
	if r < utf8.RuneSelf {
		return "", false
	}
	before, _, ok := strings.Cut(symbolTable, " "+string(r))
	return before[strings.LastIndexByte(before, ' ')+1:], ok
}

func isRelation(r rune) bool {
	return strings.ContainsRune("=<>≤≥≠≈∼≃≡∝∈≪≫≲≳→←↔⇒", r)
}

// operatorSpace is the space, in ems, on each side of r when it stands between two operands.
func operatorSpace(r rune) float64 {
	switch {
	case isRelation(r):
		return 0.25
	case strings.ContainsRune("+−×·±∓÷⊕⊗∩∪", r):
		return 0.18
	}
	return 0
}

// spaceWidths are the widths in ems of the spacing commands.
var spaceWidths = map[string]float64{"!": -0.17, ",": 0.17, ":": 0.28, ";": 0.28, " ": 0.28, "quad": 1, "qquad": 2}

// The capitals that have a script form among Unicode's letterlike symbols.
const plainCapitals, scriptCapitals = "BEFHILMR", "ℬℰℱℋℐℒℳℛ"

// calligraphic returns the script form of a letter, if it has one.
func calligraphic(r rune) rune {
	if i := strings.IndexRune(plainCapitals, r); i >= 0 {
		return []rune(scriptCapitals)[i]
	}
	return r
}
