package bayes

import "github.com/wilks-hep/wilks/internal/jsonio"

// MarshalJSON writes the JSON of the command line.
func (r Result) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *Result) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// UnmarshalText reads what MarshalText writes.
func (m *Method) UnmarshalText(text []byte) error { return jsonio.UnmarshalName(text, m, NUTS) }
