package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/atoll/atoll/circuit/pipeline"
)

// euroRates are made up.
var euroRates = map[string]float64{"EUR": 1, "USD": 0.9, "GBP": 1.2, "JPY": 0.006}

// exchange stands in for a remote service, which now and then is busy: it
// refuses the first request for each currency.
type exchange struct{ asked sync.Map }

func (e *exchange) convert(_ context.Context, o order) (order, error) {
	currency := strings.ToUpper(o.Currency)
	rate, known := euroRates[currency]
	if !known {
		return o, pipeline.Permanent(fmt.Errorf("no rate for the currency %q", o.Currency))
	}
	if _, again := e.asked.LoadOrStore(currency, true); !again {
		return o, errors.New("the exchange is busy")
	}
	o.euroCents = int64(math.Round(o.Amount * rate * 100))
	return o, nil
}
