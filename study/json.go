package study

import "github.com/wilks-hep/wilks/internal/jsonio"

// MarshalJSON writes the JSON of the command line.
func (r GridResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *GridResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r ReachResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *ReachResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r GridReachResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *GridReachResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r CutsResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *CutsResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// UnmarshalText reads what MarshalText writes.
func (s *Selection) UnmarshalText(text []byte) error { return jsonio.UnmarshalName(text, s, Window) }
