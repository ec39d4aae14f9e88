package checkpoint

import "slices"

// Others takes back the undo records that are not about a workspace, such as those of saved skills.
type Others interface {
	Owns(record []byte) bool
	// Undo is safe to repeat, and says in a sentence what it did.
	Undo(record []byte) (what string, mine bool, err error)
}

// With returns the same store, for lists that also hold the records of others.
// Undo hands those to their owner, and Changes and Diff pass over them.
func (s *Store) With(others Others) *Store {
	with := *s
	with.others = others
	return &with
}

func (s *Store) ownRecords(records [][]byte) [][]byte {
	if s.others == nil {
		return records
	}
	return slices.DeleteFunc(slices.Clone(records), s.others.Owns)
}

func (s *Store) undoOthers(records [][]byte) (sentences []string, err error) {
	for _, record := range slices.Backward(records) {
		if s.others == nil || !s.others.Owns(record) {
			continue
		}
		what, _, err := s.others.Undo(record)
		if err != nil {
			return sentences, err
		}
		sentences = append(sentences, what)
	}
	return sentences, nil
}
