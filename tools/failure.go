package tools

import (
	"fmt"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/text"
)

// The maximum size of each part of an error, in bytes.
const (
	// maxMessageBytes leaves room for an engine's last output.
	maxMessageBytes = 6 << 10
	maxHintBytes    = 4 << 10
	// maxPlaceBytes is for the message of a place, and for its text.
	maxPlaceBytes     = 2 << 10
	maxErrorListBytes = pageBytes
)

// Failure renders an error as a result. Every error of a tool passes here, so none needs to cut what it quotes.
func Failure(err error) Result {
	// A fault holds only strings and numbers, which always encode.
	rendered, _ := render(map[string]fault.Error{"error": shortened(*fault.From(err))})
	return Result{Text: rendered, IsError: true}
}

// shortened truncates texts in the middle, since the cause may come before or after a quoted value. It does not
// modify the original's lists, as several calls may share one error.
func shortened(failure fault.Error) fault.Error {
	listed := len(failure.Candidates) + len(failure.Problems) + len(failure.Usages)
	failure.Message = text.Clipped(failure.Message, maxMessageBytes)
	failure.Hint = text.Clipped(failure.Hint, maxHintBytes)
	// Agents pass a candidate back verbatim, so it is kept whole or dropped.
	failure.Candidates = itemsThatFit(failure.Candidates)
	failure.Problems = shortenedPlaces(failure.Problems)
	failure.Usages = shortenedPlaces(failure.Usages)
	kept := len(failure.Candidates) + len(failure.Problems) + len(failure.Usages)
	if kept < listed {
		failure.Hint = strings.TrimSpace(fmt.Sprintf("%s Only %d of %d entries fit here.", failure.Hint, kept, listed))
	}
	return failure
}

func shortenedPlaces(places []fault.Place) []fault.Place {
	var short []fault.Place
	for _, place := range places {
		place.Message = text.Clipped(place.Message, maxPlaceBytes)
		place.Text = text.Clipped(place.Text, maxPlaceBytes)
		short = append(short, place)
	}
	return itemsThatFit(short)
}

// itemsThatFit returns the items that fit in a list's size limit, in order.
func itemsThatFit[T string | fault.Place](items []T) []T {
	var kept []T
	room := maxErrorListBytes
	for _, item := range items {
		encoded, _ := encode(item) // Both types always encode.
		if len(encoded) <= room {
			kept = append(kept, item)
			room -= len(encoded)
		}
	}
	return kept
}
