package generic

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// A server infers a receiver's type from the values that it sees, such as a default. Where nothing checks the
// other values, a member of the same name in another class can stand in at run time.

// A rival is an occurrence of another of the project's symbols that has the searched one's name.
type rival struct {
	place
	declares bool
}

// noteRival records an occurrence that is bound elsewhere, if what it means could stand in for the symbol.
func (s *search) noteRival(p place, meant []lang.Symbol) {
	at := slices.IndexFunc(meant, func(other lang.Symbol) bool {
		isAlike := other.Kind.IsMember() && s.member || other.ID != "" && other.Depth == 0 && !s.member
		return isAlike && !other.Library && other.Name == s.symbol.Name
	})
	if at < 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rivals = append(s.rivals, rival{p, place{meant[at].Path, meant[at].At} == p})
}

// addStandIns makes possible uses of the rivals that an unchecked receiver may confuse with the symbol.
func (s *search) addStandIns(ctx context.Context) error {
	if s.engine.server.HasUncheckedReceiver == nil || s.rivals == nil || !s.member && !s.isExported() {
		return nil
	}
	ownUse, err := s.firstUncheckedUse(ctx)
	if err != nil {
		return err
	}
	for _, other := range s.rivals {
		if other.declares && ownUse != nil {
			reason := fmt.Sprintf("it may stand in for the one that %s:%d uses, whose receiver's type is only inferred",
				text.Relative(s.engine.Options.Root, ownUse.path), ownUse.at.Line)
			s.note(lang.PossibleUse(other.path, other.at, reason))
			continue
		}
		isUnchecked, err := s.hasUncheckedReceiver(ctx, other.place)
		if err != nil {
			return err
		}
		if isUnchecked {
			s.note(lang.PossibleUse(other.path, other.at, "the type of its receiver is only inferred, and nothing checks it"))
		}
	}
	return nil
}

// firstUncheckedUse returns nil if every use of the symbol has a receiver that is certain.
func (s *search) firstUncheckedUse(ctx context.Context) (*place, error) {
	inOrder := func(a, b place) int { return cmp.Or(strings.Compare(a.path, b.path), a.at.Compare(b.at)) }
	for _, p := range slices.SortedFunc(maps.Keys(s.places), inOrder) {
		if isUnchecked, err := s.hasUncheckedReceiver(ctx, p); isUnchecked || err != nil {
			return &p, err
		}
	}
	return nil, nil
}

func (s *search) hasUncheckedReceiver(ctx context.Context, p place) (bool, error) {
	source, err := s.source(p.path)
	if err != nil {
		return false, err
	}
	return s.engine.server.HasUncheckedReceiver(ctx, s.engine, s.useAt(source, p))
}
