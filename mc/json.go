package mc

import "github.com/wilks-hep/wilks/internal/jsonio"

// MarshalJSON writes the JSON of the command line.
func (e Estimate) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(e, nil) }

// UnmarshalJSON reads it back, with NaN for null.
func (e *Estimate) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, e) }

// MarshalJSON writes the JSON of the command line.
func (p Propagation) MarshalJSON() ([]byte, error) {
	type withFirst struct {
		*Output
		Propagation
	}
	whole := withFirst{Propagation: p}
	if len(p.Outputs) > 0 {
		whole.Output = &p.Outputs[0]
	}
	return jsonio.MarshalResult(whole, p.Notes)
}

// UnmarshalJSON reads it back, with NaN for null.
func (p *Propagation) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, p) }
