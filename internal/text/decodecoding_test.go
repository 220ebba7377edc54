package text

import "testing"

func TestCodingLine(t *testing.T) {
	for _, test := range []struct{ head, raw, want string }{
		{"# coding: koi8_r\n", "\xc4\xc1", "да"},
		{"#!/usr/bin/python\r\n# -*- coding: cp1251 -*-\r\n", "\xe4\xe0", "да"},
		{"\n# vim: set fileencoding=iso8859_15 :\n", "\xa4", "€"},
		{"# coding=cp932\n", "\x95\x5c", "表"},
		{"# coding: latin-1-unix\n", "\xc3\xa9", "Ã©"},
		{"# coding: utf8\n", "é", "é"},
		{"# coding: utf-16\n", "é", "é"},
		{"# coding: unknown\n", "é", "é"},
		{"x = 1\n# coding: latin-1\n", "é", "é"},
		{"#\n#\n# coding: latin-1\n", "é", "é"},
	} {
		raw := []byte(test.head + test.raw)
		decoded := Decode(raw, "").Text
		if decoded != test.head+test.want {
			t.Errorf("Decode(%q) = %q", raw, decoded)
		}
		encoded, err := Encode(decoded+test.want, raw, "")
		if err != nil || string(encoded) != string(raw)+test.raw {
			t.Errorf("Encode after %q = %q, %v", raw, encoded, err)
		}
	}
}
