package sample

import "github.com/wilks-hep/wilks/internal/jsonio"

// MarshalJSON writes the JSON of the command line.
func (d Description) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(d, nil) }

// UnmarshalJSON reads it back, with NaN for null.
func (d *Description) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, d) }

// MarshalJSON writes the JSON of the command line.
func (j Joint) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(j, nil) }

// UnmarshalJSON reads it back, with NaN for null.
func (j *Joint) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, j) }

// MarshalJSON writes the JSON of the command line.
func (t TTest) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(t, nil) }

// UnmarshalJSON reads it back, with NaN for null.
func (t *TTest) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, t) }

// MarshalJSON writes the JSON of the command line.
func (e Efficiency) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(e, nil) }

// UnmarshalJSON reads it back, with NaN for null.
func (e *Efficiency) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, e) }

// MarshalJSON writes the JSON of the command line.
func (f Fit) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(f, f.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (f *Fit) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, f) }

// MarshalJSON writes the JSON of the command line.
func (r Regression) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, nil) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *Regression) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (e Estimates) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(e, nil) }

// UnmarshalJSON reads it back, with NaN for null.
func (e *Estimates) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, e) }

// UnmarshalText reads what MarshalText writes.
func (a *Alternative) UnmarshalText(text []byte) error { return jsonio.UnmarshalName(text, a, Greater) }
