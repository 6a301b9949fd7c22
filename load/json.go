package load

import "github.com/wilks-hep/wilks/internal/jsonio"

// MarshalJSON writes the JSON of the command line.
func (s Summary) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(s, s.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (s *Summary) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, s) }
