package infer

import (
	"slices"
	"strings"
)

// reasons say why a method was chosen. Questions that share a reason share its sentence.
type reasons []reason

// A reason is a sentence, in which %s stands for its questions.
type reason struct {
	text      string
	questions []string
}

func (r *reasons) add(text string, questions ...string) {
	i := slices.IndexFunc(*r, func(known reason) bool { return known.text == text })
	if i < 0 {
		*r = append(*r, reason{text, questions})
	} else if known := &(*r)[i]; len(questions) > 0 && !slices.Contains(known.questions, questions[0]) {
		known.questions = append(known.questions, questions...)
	}
}

func (r reasons) String() string {
	sentences := make([]string, len(r))
	for i, reason := range r {
		subject := strings.Join(reason.questions, "")
		if last := len(reason.questions) - 1; last > 0 {
			subject = "each of " + strings.Join(reason.questions[:last], ", ") + " and " + reason.questions[last]
		}
		sentences[i] = strings.Replace(reason.text, "%s", subject, 1)
	}
	return strings.Join(sentences, "; ")
}
