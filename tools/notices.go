package tools

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"sextant/internal/fault"
)

// takeNotices returns what happened in the call's project since its last answer, such as an interrupted edit.
func (c *Call) takeNotices(ctx context.Context) []string {
	project := c.about.Load()
	if project == nil || errors.Is(ctx.Err(), context.Canceled) {
		return nil // Nobody reads the answer of a cancelled call.
	}
	return project.TakeNotices()
}

// withNotices adds the field notices to a result that is an object, if there are any.
func (c *Call) withNotices(ctx context.Context, value any) any {
	object, err := encode(value)
	if err != nil {
		return value
	}
	if object[0] != '{' {
		return json.RawMessage(object)
	}
	return appendNotices(object, c.takeNotices(ctx))
}

// failure is Failure with the notices that the error does not already give.
func (c *Call) failure(ctx context.Context, err error) Result {
	result := Failure(err)
	notices := slices.DeleteFunc(c.takeNotices(ctx), func(notice string) bool {
		return strings.HasPrefix(notice, fault.From(err).Message)
	})
	if len(notices) > 0 {
		result.Text, _ = render(appendNotices([]byte(result.Text), notices)) // Both are JSON.
	}
	return result
}

func appendNotices(object []byte, notices []string) json.RawMessage {
	if len(notices) == 0 {
		return object
	}
	list, _ := encode(notices) // Strings always encode.
	separator := ","
	if len(object) == len("{}") {
		separator = ""
	}
	return slices.Concat(object[:len(object)-1], []byte(separator+`"notices":`), list, []byte("}"))
}
