package suite

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

type field struct {
	name  string
	value json.RawMessage
}

func (f field) String() string { return strconv.Quote(f.name) + ":" + string(f.value) }

// fieldsOf returns the members of a JSON object in their order, without white space.
func (s *script) fieldsOf(object []byte) []field {
	var compact bytes.Buffer
	s.check(json.Compact(&compact, object))
	decoder := json.NewDecoder(&compact)
	_, err := decoder.Token()
	s.check(err)
	var fields []field
	for decoder.More() {
		name, err := decoder.Token()
		s.check(err)
		member := field{name: name.(string)}
		s.check(decoder.Decode(&member.value))
		fields = append(fields, member)
	}
	return fields
}

// show writes an answer as scripts hold it. If shown is not empty, it names the
// fields to keep, each with the fields of its items in brackets if not all.
func (s *script) show(answer string, shown []string) string {
	var lines, plain []string
	flush := func() { lines, plain = append(lines, strings.Join(plain, ", ")), nil }
	for _, member := range s.fieldsOf([]byte(answer)) {
		at := slices.IndexFunc(shown, func(name string) bool { return name == member.name || strings.HasPrefix(name, member.name+"[") })
		isRoutine := member.name == "checkers" || member.name == "root" && string(member.value) == strconv.Quote(s.root)
		if at < 0 && (len(shown) > 0 || isRoutine) {
			continue
		}
		var items []json.RawMessage
		var diff string
		if member.name == "diff" && json.Unmarshal(member.value, &diff) == nil && diff != "" {
			flush()
			lines = append(lines, barred(diff))
			continue
		}
		if json.Unmarshal(member.value, &items) != nil || len(items) == 0 {
			plain = append(plain, member.String())
			continue
		}
		plain = append(plain, strconv.Quote(member.name)+":")
		flush()
		for _, entry := range items {
			if at >= 0 && shown[at] != member.name {
				entry = s.narrowed(entry, strings.Split(strings.Trim(shown[at][len(member.name):], "[]"), ","))
			}
			lines = append(lines, "  "+string(entry))
		}
	}
	flush()
	return strings.Join(lines, "\n")
}

func (s *script) narrowed(object []byte, names []string) []byte {
	var kept []string
	for _, member := range s.fieldsOf(object) {
		if slices.Contains(names, member.name) {
			kept = append(kept, member.String())
		}
	}
	return []byte("{" + strings.Join(kept, ",") + "}")
}
