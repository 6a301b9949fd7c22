package infer

// A Reference says which values of a parameter of interest a measurement is compared with. It is empty for any other parameter.
type Reference struct {
	// Null is its value without a new signal, as in model.Model.Null.
	Null *float64 `json:"null,omitempty"`
	// Strength marks a signal strength, which is 1 for the nominal signal.
	Strength bool `json:"strength,omitempty"`
}

func (d *diagnosis) reference(parameter int) Reference {
	name := d.name(parameter)
	if !d.source.IsPOI(name) {
		return Reference{}
	}
	return Reference{Null: new(d.source.Null()[name]), Strength: d.source.IsStrength(name)}
}
