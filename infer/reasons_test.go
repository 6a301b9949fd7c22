package infer

import "testing"

func TestASharedReasonIsSaidOnce(t *testing.T) {
	var r reasons
	for _, question := range []string{"a", "b", "a", "c"} {
		r.add("%s is rare", question)
	}
	r.add("%s is common", "d")
	r.add("as requested")
	r.add("as requested", "e")
	if got, want := r.String(), "each of a, b and c is rare; d is common; as requested"; got != want {
		t.Errorf("got %q", got)
	}
}
