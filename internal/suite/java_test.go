package suite

import (
	"context"
	"fmt"

	"sextant/internal/lang/java"
)

var javaSubject = &subject{
	name:   "java",
	caches: []string{".m2", ".gradle"},
	symbol: "Store#lookup", declaration: "store/src/main/java/shop/store/Store.java", uses: 3,
	sound: "String key", broken: "Double key", caller: "app/src/main/java/shop/app/App.java",
	lab: &lab{size: "cart.size()", branches: true, own: []string{"mvn", "-o", "-q", "test", "-Dtest=CartTest#sizes"}},
	newCaller: func(n int) (string, string) {
		const content = "package extra%d;\n\nclass Extra {\n  Object found = shop.store.Store.lookup(\"extra\");\n}\n"
		return fmt.Sprintf("app/src/main/java/extra%d/Extra.java", n), fmt.Sprintf(content, n)
	},
}

func init() {
	javaSubject.setUp = func(string) error {
		jdk, err := sharedEngines.Find(context.Background(), java.JDK)
		javaSubject.places = map[string]string{"JDK": jdk.Path}
		return err
	}
	subjects = append(subjects, javaSubject)
}
