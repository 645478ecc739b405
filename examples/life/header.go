package life

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// header is what an RLE file says above its runs.
type header struct {
	space         Space
	width, height int64
	position      *Cell
}

var (
	sizeStart    = regexp.MustCompile(`(?i)^x\s*=`)
	sizeLine     = regexp.MustCompile(`(?i)^x\s*=\s*(\d{1,15})[\s,;]*y\s*=\s*(\d{1,15})[\s,;]*(?:rule\s*=\s*(.*?))?[\s,;]*$`)
	positionKey  = regexp.MustCompile(`(?i)^#CXRLE.*?\sPos\s*=\s*`)
	positionPair = regexp.MustCompile(`^(-?\d{1,15})\s*,\s*(-?\d{1,15})(\s|$)`)
	conway       = regexp.MustCompile(`(?i)^(B3[/_]?S(23|32)|S(23|32)[/_]?B3|(23|32)/3|Life)?$`)
	torus        = regexp.MustCompile(`(?i)^T(\d{1,15})(?:,(\d{1,15}))?$`)
)

// parse reads one line. What it does not know is a comment or a title.
func (h *header) parse(line string) error {
	if rule, ok := strings.CutPrefix(line, "#r "); ok {
		return h.parseRule(rule)
	}
	if key := positionKey.FindString(line); key != "" {
		pair := positionPair.FindStringSubmatch(line[len(key):])
		if pair == nil {
			return fmt.Errorf("the position must be two numbers of up to 15 digits, as in Pos=-3,4, not %.40q", line[len(key):])
		}
		h.position = &Cell{number(pair[1]), number(pair[2])}
	}
	if !sizeStart.MatchString(line) {
		return nil
	}
	fields := sizeLine.FindStringSubmatch(line)
	if fields == nil {
		return fmt.Errorf(`the header must be like "x = 3, y = 3, rule = B3/S23", not %.60q`, line)
	}
	h.width, h.height = number(fields[1]), number(fields[2])
	return h.parseRule(fields[3])
}

func (h *header) parseRule(text string) error {
	rule, shape, bounded := strings.Cut(strings.Join(strings.Fields(text), ""), ":")
	if !conway.MatchString(rule) {
		return fmt.Errorf("unsupported rule %.60q; only Conway's Life, B3/S23, is supported", text)
	}
	if !bounded {
		return nil
	}
	sides := torus.FindStringSubmatch(shape)
	if sides == nil {
		return fmt.Errorf("unsupported rule %.60q; the only bounded grid is a torus without a shift, as in B3/S23:T30,20", text)
	}
	h.space = Space{number(sides[1]), number(cmp.Or(sides[2], sides[1]))}
	if max(h.space.Width, h.space.Height) > maxSide {
		return fmt.Errorf("a side of the torus %s is past the limit of %d", shape, maxSide)
	}
	return nil
}

// corner returns the place of the first run, as Golly chooses it.
func (h *header) corner() Cell {
	fits := func(size, length int64) bool { return size > 0 && (size <= length || length == 0) }
	switch {
	case h.position != nil:
		return *h.position
	case h.space != Space{} && fits(h.width, h.space.Width) && fits(h.height, h.space.Height):
		return Cell{-h.width / 2, -h.height / 2}
	default:
		return Cell{-h.space.Width / 2, -h.space.Height / 2}
	}
}

// number takes at most 15 digits, which always fit.
func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}
