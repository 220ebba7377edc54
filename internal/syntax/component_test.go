package syntax

import (
	"strings"
	"testing"
)

func TestOnlyTheScriptsAndExpressionsOfAComponentAreCode(t *testing.T) {
	sources := map[*Grammar]string{
		Vue: `<!-- no <script> --><script setup lang="ts" generic="T extends A<no>">yes("no") // no
</script><template><p title="no" :a="yes('no')" @b='yes'>It's no { no } {{ yes({ yes }) }}</p><Yes yes="no" />
</template><style>.no { }</style><template lang="pug">p(:a="yes") {{ yes }}</template>`,
		Svelte: `<script>yes</script>It's no {#if yes}<p a="no {yes} no" {yes} b={() => yes > 1}>no</p>{:else}no{/if}
<Yes />{yes}<style>.no { }</style>`,
	}
	for grammar, source := range sources {
		file := grammar.Scan(source)
		if file.Err != nil {
			t.Errorf("%v in %s", file.Err, source)
		}
		for offset := range source {
			rest := strings.ToLower(source[offset:])
			isCode := file.KindAt(offset) == Code
			if strings.HasPrefix(rest, "yes") && !isCode || strings.HasPrefix(rest, "no") && isCode {
				t.Errorf("code is %v at %.30q", isCode, source[offset:])
			}
		}
		for end := range source {
			if cut := source[:end]; len(grammar.Mask(cut)) != len(cut) {
				t.Errorf("the mask of %q has another length", cut)
			}
		}
	}
}
