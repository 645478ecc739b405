package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/atoll/atoll/circuit/pipeline"
)

const maxAmount = 1e9

type order struct {
	Time     time.Time `json:"time"`
	Customer string    `json:"customer"`
	Amount   float64   `json:"amount"`
	Currency string    `json:"currency"`

	line      pipeline.Line
	euroCents int64
}

func notBlank(line pipeline.Line) bool { return strings.TrimSpace(line.Text) != "" }

func parse(line pipeline.Line) (order, error) {
	o := order{line: line, Amount: math.NaN()}
	err := json.Unmarshal([]byte(line.Text), &o)
	switch {
	case !utf8.ValidString(line.Text):
		err = errors.New("the line is not UTF-8 text")
	case err != nil && !json.Valid([]byte(line.Text)):
		err = fmt.Errorf("a line must hold one JSON object, and end in LF or CRLF: %w", err)
	case err != nil:
	case o.Time.IsZero() || o.Customer == "" || o.Currency == "" || math.IsNaN(o.Amount):
		err = errors.New("an order needs a time, a customer, an amount and a currency")
	case math.Abs(o.Amount) > maxAmount:
		err = fmt.Errorf("the amount %g is past the limit of %g", o.Amount, maxAmount)
	case time.Until(o.Time) > 24*time.Hour: // It would close every window.
		err = fmt.Errorf("the time %v is more than a day ahead", o.Time)
	}
	return o, err
}

func appendTotal(buffer []byte, pane pipeline.Pane[string, int64]) ([]byte, error) {
	text, err := json.Marshal(struct {
		Start    time.Time `json:"start"`
		Customer string    `json:"customer"`
		Orders   int       `json:"orders"`
		Euros    float64   `json:"euros"`
	}{pane.Start, pane.Key, pane.Count, float64(pane.Value) / 100})
	return append(append(buffer, text...), '\n'), err
}
