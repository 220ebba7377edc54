//go:build linux && browser

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"sextant/internal/text"
)

// The suite's tests leave the models that they have laid out with the pictures.
func TestLaidOutModelsAreDrawnInABrowser(t *testing.T) {
	models := must(filepath.Glob(filepath.Join(os.Getenv("SEXTANT_TEST_PICTURES"), "*.bpmn")))
	if len(models) == 0 {
		t.Fatal("SEXTANT_TEST_PICTURES holds no models; `make test-browser` puts them there")
	}
	b := newMachine(t, nogui).browser(t)
	b.do(
		chromedp.Evaluate(
			string(must(os.ReadFile(filepath.Join(installedClients(t), "bpmn-js/dist/bpmn-viewer.production.min.js"))))+";0",
			nil,
		),
	)
	for _, model := range models {
		var drawn struct {
			Warnings      []string
			Width, Height int64
		}
		b.do(chromedp.Evaluate(`(async () => {
			const viewer = new BpmnJS({container: document.body});
			const {warnings} = await viewer.importXML(`+string(must(json.Marshal(must(text.ReadFile(model, "")).Text)))+`);
			const {svg} = await viewer.saveSVG();
			document.body.innerHTML = svg.slice(svg.indexOf('<svg'));
			const {width, height} = document.querySelector('svg').getBoundingClientRect();
			return {warnings: warnings.map((warning) => warning.message), width: Math.ceil(width), height: Math.ceil(height)};
		})()`, &drawn, func(p *runtime.EvaluateParams) *runtime.EvaluateParams { return p.WithAwaitPromise(true) }))
		for _, warning := range drawn.Warnings {
			// The text was decoded before it got there.
			if !strings.Contains(warning, "document encoding") {
				t.Errorf("%s: %s", filepath.Base(model), warning)
			}
		}
		b.do(chromedp.EmulateViewport(drawn.Width+16, drawn.Height+20))
		b.screenshot(strings.TrimSuffix(filepath.Base(model), ".bpmn"))
	}
}
