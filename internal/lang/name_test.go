package lang

import "testing"

func TestHowANameFitsASymbol(t *testing.T) {
	method := Symbol{ID: "com.x.Map.Entry#put(java.lang.String, int[])", Kind: Method}
	function := Symbol{ID: "store.Cache#Get", Aliases: []string{"example.com/shop/store.Cache#Get"}, Kind: Method}
	constructor := Symbol{ID: "com.x.Cache#Cache(int)", Kind: Constructor}
	embedded := Symbol{ID: "app.Front#Cache", Kind: Field, Embedded: true}
	plain := Symbol{ID: "ui#View.count", Name: "count"}
	stream := Symbol{ID: "ui#View.count$", Name: "count$"}
	for _, c := range []struct {
		written string
		symbol  Symbol
		want    Fit
	}{
		{"com.x.Map$Entry#put", method, WholeFit},
		{"Entry<K, V>::put", method, TailFit},
		{"put(final String key, int... values)", method, TailFit},
		{"put(String)", method, NoFit},
		{"put()", method, NoFit},
		{"try#put", method, NoFit},
		{"store.(*Cache[K]).Get", function, WholeFit},
		{"shop/store.Cache.Get(string)", function, TailFit},
		{"get", function, NoFit},
		{"", function, NoFit},
		{"Cache", constructor, NoFit},
		{"Cache(int)", constructor, TailFit},
		{"Cache#Cache", constructor, TailFit},
		{"Cache", embedded, NoFit},
		{"Front#Cache", embedded, TailFit},
		{"Front#Cache()", embedded, NoFit},
		{"View$count", plain, TailFit},
		{"View.count$", plain, NoFit},
		{"View.count.$", plain, NoFit},
		{"View.count$", stream, TailFit},
		{"View.count", stream, NoFit},
		{"$View.count", plain, NoFit},
		{"View.$count", stream, NoFit},
		{"View.$", Symbol{ID: "ui#View.$", Name: "$"}, TailFit},
	} {
		got := ParseName(c.written).Fit(c.symbol)
		if got != c.want {
			t.Errorf("%q fits %s by %d; want %d", c.written, c.symbol.ID, got, c.want)
		}
	}
}
