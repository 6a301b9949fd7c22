package formula

import "testing"

// ROOT 6.40 evaluates the first group otherwise than floating point does, and the second alike.
func TestCheckTFormula(t *testing.T) {
	for _, expression := range []string{
		"1/2*k", "@0*(1/2)", "-1/2*k", "(k>0)/2", "TMath::Abs(1)/2*k", "min(1,2)/2*k", "(k>0?1:3)/2", "k^(1/2)", "pow(k,1/2)", "(1+2*2)/2", "1<k<2", "!k/2", "!(1*0)/2",
	} {
		if CheckTFormula(expression) == nil {
			t.Errorf("%s passes", expression)
		}
	}
	for _, expression := range []string{"k*1/2", "1/2.*k", "1e0/2*k", "4/2*k", "1/2^2*k", "pow(1,2)/2*k", "floor(k)/2", "k^1/2", "1<k && k<2"} {
		if err := CheckTFormula(expression); err != nil {
			t.Errorf("%s: %v", expression, err)
		}
	}
}
