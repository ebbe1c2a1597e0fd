package coordinator

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/howdah/howdah/engine/store"
)

// RunID names an action of any coordinator.
type RunID struct {
	Job    string `json:"job"`
	Number int    `json:"number"`
}

// String is the action's id as users see it.
func (r RunID) String() string { return r.Job + "@" + strconv.Itoa(r.Number) }

func (r RunID) key() store.Key { return ActionKey(r.Job, r.Number) }

func (a *Action) runID() RunID { return RunID{Job: a.Job, Number: a.Number} }

// runSet holds the numbers of actions by their jobs' ids. It has no empty entry.
type runSet map[string]numbers

func (s *runSet) add(run RunID) { s.addNumbers(run.Job, span(run.Number, run.Number)) }

func (s *runSet) addAll(others runSet) {
	for id, more := range others {
		s.addNumbers(id, more)
	}
}

func (s *runSet) addNumbers(id string, more numbers) {
	if len(more) == 0 {
		return
	}
	if *s == nil {
		*s = runSet{}
	}
	(*s)[id] = (*s)[id].plus(more)
}

func (s runSet) remove(run RunID) {
	rest := s[run.Job].without(run.Number, run.Number)
	if len(rest) == 0 {
		delete(s, run.Job)
	} else {
		s[run.Job] = rest
	}
}

func (s runSet) has(run RunID) bool { return s[run.Job].has(run.Number) }

func (s runSet) jobs() []string { return slices.Sorted(maps.Keys(s)) }

// all yields the runs in order.
func (s runSet) all() iter.Seq[RunID] {
	return func(yield func(RunID) bool) {
		for _, id := range s.jobs() {
			for _, ends := range s[id] {
				for number := ends[0]; number <= ends[1]; number++ {
					if !yield(RunID{Job: id, Number: number}) {
						return
					}
				}
			}
		}
	}
}
