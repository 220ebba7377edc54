package python

import (
	"testing"

	"sextant/internal/syntax"
	"sextant/internal/text"
)

const unfinishedSample = `import a.b as c
from . import *
@pytest.mark.parametrize("x, y", [(1, 2)], indirect=["x"])
@pytest.fixture(name="é")
async def f[T](self, x: "A | None" = {"k": 1}, *, y) -> Iterator[B]: yield (await x).y[0]["k"]
class A(B, c.D[T], meta=1):
    __slots__ = ("a",)
    def g(self): \
        self.a = f"{self.b['k']!r} {g(a=1)}" if "k" in x.y else patch.object(x, "k")  # a
`

// A file that is being written may end, or begin, anywhere.
func TestUnfinishedSourcesAreParsed(*testing.T) {
	for cut := range unfinishedSample {
		for _, content := range []string{unfinishedSample[:cut], unfinishedSample[cut:]} {
			s := parseSource("a.py", text.NewDocument(content), syntax.Python.Scan(content))
			renamedFixtures(s.MaskedDocument)
			for offset := range content {
				inspect(site{s, offset})
			}
		}
	}
}

func inspect(at site) {
	if at.word() == "" {
		return
	}
	at.owner()
	at.keywordOf()
	isParametrized(at.scope(), at.word())
	at.scope().results()
	if receiver, ok := at.receiver(); ok {
		receiver.call()
		receiver.isPrimary()
	}
	if at.scan.KindAt(at.offset) != syntax.String {
		return
	}
	isFixtureString(at)
	if l, ok := literalAt(at); ok {
		l.holder()
		l.mapping()
		l.isPatchTarget()
		l.isDisplayKey()
		l.namesOwnMember()
	}
}
