package infer

import "github.com/wilks-hep/wilks/internal/jsonio"

// MarshalJSON writes the JSON of the command line.
func (r TestResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *TestResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r LimitResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *LimitResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r IntervalResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *IntervalResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r FitResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *FitResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r RankResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *RankResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r ScanResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *ScanResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r ValidateResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *ValidateResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r FunctionsResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *FunctionsResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// MarshalJSON writes the JSON of the command line.
func (r PeakResult) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *PeakResult) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

// UnmarshalText reads what MarshalText writes.
func (m *Method) UnmarshalText(text []byte) error { return jsonio.UnmarshalName(text, m, Toys) }

// UnmarshalText reads what MarshalText writes.
func (s *Statistic) UnmarshalText(text []byte) error { return jsonio.UnmarshalName(text, s, Ratio) }

// UnmarshalText reads what MarshalText writes.
func (e *Expectation) UnmarshalText(text []byte) error { return jsonio.UnmarshalName(text, e, PreFit) }
