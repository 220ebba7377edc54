package java

import (
	"context"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
)

// isFunctional reports whether a lambda can implement a method or an interface.
func (m mixed) isFunctional(ctx context.Context, symbol lang.Symbol) (bool, error) {
	if kotlin.IsOwn(symbol) || symbol.Kind != lang.Method && symbol.Kind != lang.Interface {
		return m.kotlin.State().IsFunctional(symbol), nil
	}
	owner, _, err := m.newReader().ownerOf(ctx, symbol)
	return owner.Functional, err
}

func kotlinLambdaGap(symbol lang.Symbol) lang.Gap {
	return lang.Gap{Path: symbol.Path, Reason: "lambdas in Kotlin may also implement it, and are not searched", Nameless: true}
}

// kotlinLambdas returns a gap if a method is the one of an interface that a lambda can implement.
func (m mixed) kotlinLambdas(ctx context.Context, method lang.Symbol) ([]lang.Gap, error) {
	if isFunctional, err := m.isFunctional(ctx, method); !isFunctional || err != nil {
		return nil, err
	}
	return []lang.Gap{kotlinLambdaGap(method)}, nil
}

// LambdaGaps implements lang.LambdaFinder. Java's lambdas can implement any Kotlin interface with one abstract member.
func (m mixed) LambdaGaps(ctx context.Context, root lang.Symbol, subtypes []lang.Symbol) (gaps []lang.Gap, err error) {
	if root.Kind != lang.Interface {
		return nil, nil
	}
	var inKotlin, inJava bool
	for i, symbol := range append([]lang.Symbol{root}, subtypes...) {
		if symbol.Kind != lang.Interface || symbol.Library && i > 0 {
			continue
		}
		twins, err := m.inJava(ctx, symbol)
		if err != nil {
			return nil, err
		}
		for _, form := range appendNew(twins, symbol) {
			isFunctional, err := m.isFunctional(ctx, form)
			if err != nil {
				return nil, err
			}
			inKotlin = inKotlin || isFunctional && isSame(form, symbol)
			inJava = inJava || isFunctional && !kotlin.IsOwn(form)
		}
	}
	if inKotlin && m.hasKotlin() {
		gaps = append(gaps, kotlinLambdaGap(root))
	}
	twins, err := m.inJava(ctx, root)
	if !inJava || len(twins) == 0 || err != nil {
		return gaps, err
	}
	r := m.newReader()
	targets, err := r.targets(ctx, twins[0])
	if err != nil {
		return nil, err
	}
	lambdas, err := r.lambdas(ctx, root, targets)
	return m.gapsOutsideStubs(gaps, lambdas), err
}
