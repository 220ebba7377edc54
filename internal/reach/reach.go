// Package reach finds whether a test can reach changed code, by rapid type analysis: a method runs only if its type is
// in use and something calls a method of its name.
//
// A back end states its language's rules over facts, which are strings such as "the type is in use".
package reach

import "slices"

// Graph is a set of rules, and the facts that stand for changed code. The zero value is empty.
type Graph struct {
	ids   map[string]int32
	facts []fact
}

type fact struct {
	rules []rule
	// change describes the changed code that the fact stands for, if it does.
	change string
}

// A rule derives one fact from the one that holds it, if another is known too. That may be the same one.
type rule struct{ also, then int32 }

func (g *Graph) id(name string) int32 {
	id, known := g.ids[name]
	if !known {
		if g.ids == nil {
			g.ids = map[string]int32{}
		}
		id = int32(len(g.facts)) //nolint:gosec // Memory ends sooner.
		g.ids[name] = id
		g.facts = append(g.facts, fact{})
	}
	return id
}

// Add says that some facts follow from one.
func (g *Graph) Add(when string, then ...string) {
	from := g.id(when)
	for _, name := range then {
		to := g.id(name)
		g.facts[from].rules = append(g.facts[from].rules, rule{from, to})
	}
}

// AddBoth says that a fact follows from two together.
func (g *Graph) AddBoth(first, second, then string) {
	a, b, to := g.id(first), g.id(second), g.id(then)
	g.facts[a].rules = append(g.facts[a].rules, rule{b, to})
	g.facts[b].rules = append(g.facts[b].rules, rule{a, to})
}

// MarkChanged says that a test is affected if a fact follows from it, and why.
func (g *Graph) MarkChanged(name, why string) {
	id := g.id(name)
	g.facts[id].change = why
}

// Walk is all that follows from some facts, up to the first change.
type Walk struct {
	graph *Graph
	known []bool
	// Change is why the nearest changed fact was marked, or "" if none follows.
	Change string
}

// Start returns the walk from no fact. The graph must not change afterwards.
func (g *Graph) Start() Walk { return Walk{graph: g, known: make([]bool, len(g.facts))} }

// With returns the walk from more facts.
func (w Walk) With(names ...string) Walk {
	if w.Change != "" {
		return w
	}
	w.known = slices.Clone(w.known)
	var queue []int32
	learn := func(id int32) {
		if !w.known[id] {
			w.known[id] = true
			queue = append(queue, id)
		}
	}
	for _, name := range names {
		if id, exists := w.graph.ids[name]; exists {
			learn(id)
		}
	}
	for i := 0; i < len(queue) && w.Change == ""; i++ {
		next := w.graph.facts[queue[i]]
		w.Change = next.change
		for _, rule := range next.rules {
			if w.known[rule.also] {
				learn(rule.then)
			}
		}
	}
	return w
}

// Versions holds the digests of the declarations behind each fact, in one version of the code.
type Versions map[string][]string

// Add records a declaration. Several may share a fact, such as overloads.
func (v Versions) Add(name, digest string) {
	if at, found := slices.BinarySearch(v[name], digest); !found {
		v[name] = slices.Insert(v[name], at, digest)
	}
}

// Differs reports whether a fact's declarations are added, removed or changed in another version.
func (v Versions) Differs(other Versions, name string) bool {
	return !slices.Equal(v[name], other[name])
}
