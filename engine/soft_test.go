package engine_test

// answer gives every question raised so far the same answer.
func (r *rig) answer(word string) {
	for _, q := range r.e.TakeQuestions() {
		r.e.OnAnswer(r.now, q, word == "yes", word)
	}
}
