package gpu

import (
	"context"

	"github.com/atoll/atoll/layout"
)

// mirror is a world's column on the device. It lies in pages, each a buffer
// that fits one binding.
type mirror struct {
	systems *Systems
	stock   *layout.Stock
	twin    *layout.WGSLLayout

	pages    []*Buffer
	pageRows int
	rows     int
	version  uint64 // of the stock, that the pages hold
	offered  uint64 // of the stock, at the last call; one with no rows uploads nothing
	valid    bool   // the pages hold some version
	unread   bool   // the host has not fetched that version

	pieces [][]byte  // the host's memory, while the column crosses
	parts  []Segment // of one page, with the host's bytes
	packed []byte    // of one page, if the bytes must be converted
	summer *summer

	// These are made once, so that a crossing allocates nothing.
	fetch Work
	list  func(layout.Column) bool
}

func newMirror(s *Systems, stock *layout.Stock, twin *layout.WGSLLayout) *mirror {
	m := &mirror{systems: s, stock: stock, twin: twin}
	m.fetch = s.work(m.fetchOn)
	m.list = func(piece layout.Column) bool {
		m.pieces = append(m.pieces, piece.Bytes())
		return true
	}
	return m
}

func (m *mirror) current() bool { return m.valid && m.version == m.stock.Version() }

// ahead reports whether the host lacks the latest values. After a restore it does not.
func (m *mirror) ahead() bool { return m.unread && m.version == m.stock.Version() }

// update uploads the column, unless the device has it.
func (m *mirror) update(d *Device) error {
	if m.current() {
		return nil
	}
	if m.ahead() {
		return m.lost()
	}
	limits, stride := d.Limits(), m.twin.Stride()
	m.valid, m.rows, m.pageRows = false, m.stock.Len, min(limits.StorageBindingBytes, limits.BufferBytes)/stride
	// Even an empty column has a page, for a lookup to bind.
	count := max(1, (m.rows+m.pageRows-1)/m.pageRows)
	if count < len(m.pages) {
		closeBuffers(m.pages[count:]...)
	}
	m.pages = append(m.pages, make([]*Buffer, max(0, count-len(m.pages)))...)[:count]
	for i := range m.pages {
		config := BufferConfig{Label: m.stock.Type.String(), Size: m.bytesIn(i), Usage: UsageStorage}
		if err := d.fit(&m.pages[i], config); err != nil {
			return err
		}
	}
	if err := m.cross((*mirror).upload); err != nil {
		return err
	}
	m.valid, m.version = true, m.stock.Version()
	return nil
}

func (m *mirror) rowsIn(page int) int  { return min(m.pageRows, m.rows-page*m.pageRows) }
func (m *mirror) bytesIn(page int) int { return max(1, m.rowsIn(page)) * m.twin.Stride() }

func (m *mirror) binding(page int) Binding { return m.pages[page].Part(0, m.bytesIn(page)) }

// written notes that a kernel has changed the device's copy.
func (m *mirror) written() {
	m.stock.Changed(m)
	m.version, m.unread = m.stock.Version(), true
}

// Fetch implements [layout.Fetcher].
func (m *mirror) Fetch(context.Context) error { return m.systems.do(m.fetch) }

func (m *mirror) fetchOn(*Device) error {
	if !m.valid {
		return m.lost()
	}
	err := m.cross((*mirror).download)
	m.unread = err != nil
	return err
}

func (m *mirror) lost() error {
	return failure(CodeLost, "the latest values of %s were on a device that is gone", m.stock.Type)
}

// cross moves each page, with its parts of the host's memory listed.
func (m *mirror) cross(move func(*mirror, int) error) error {
	size, row := m.stock.Type.Size(), 0
	m.pieces, m.parts = m.pieces[:0], m.parts[:0]
	defer func() {
		clear(m.pieces)
		clear(m.parts[:cap(m.parts)])
	}()
	m.stock.Pieces(m.list)
	for _, host := range m.pieces {
		for len(host) > 0 {
			page, first := row/m.pageRows, row%m.pageRows
			n := min(len(host)/size, m.pageRows-first)
			m.parts = append(m.parts, Segment{first * m.twin.Stride(), host[:n*size]})
			if host, row = host[n*size:], row+n; first+n == m.rowsIn(page) {
				if err := move(m, page); err != nil {
					return err
				}
				m.parts = m.parts[:0]
			}
		}
	}
	return nil
}

func (m *mirror) upload(page int) error {
	if m.twin.Verbatim() {
		return m.pages[page].Upload(m.parts)
	}
	packed := m.room(page)
	for _, part := range m.parts {
		m.twin.Pack(packed[part.Offset:], part.Data)
	}
	return m.pages[page].Write(0, packed)
}

func (m *mirror) download(page int) error {
	if m.twin.Verbatim() {
		return m.pages[page].Readback(m.parts)
	}
	packed := m.room(page)
	if err := m.pages[page].Read(0, packed); err != nil {
		return err
	}
	for _, part := range m.parts {
		m.twin.Unpack(part.Data, packed[part.Offset:])
	}
	return nil
}

func (m *mirror) room(page int) []byte {
	if size := m.bytesIn(page); cap(m.packed) < size {
		m.packed = make([]byte, size)
	}
	return m.packed[:m.bytesIn(page)]
}

// release frees the pages.
func (m *mirror) release() {
	closeBuffers(m.pages...)
	if m.summer != nil {
		m.summer.Close()
	}
	m.pages, m.summer, m.valid = nil, nil, false
}

// sum adds up a column of floats: each page on the device, and then the pages.
func (m *mirror) sum(d *Device) (_ []float32, err error) {
	width, e := m.twin.Stride()/4, m.systems.encoder
	if err := m.update(d); err != nil {
		return nil, err
	}
	if m.summer == nil {
		if m.summer, err = newSummer[float32](d, width); err != nil {
			return nil, err
		}
	}
	sums := make([]float32, width*len(m.pages))
	totals, err := d.NewBuffer(BufferConfig{Label: "totals", Size: 4 * len(sums)})
	if err != nil {
		return nil, err
	}
	defer totals.Close()
	for i, page := range m.pages {
		if err := m.summer.Sum(e, totals, 4*width*i, page, m.rowsIn(i)); err != nil {
			return nil, err
		}
	}
	if err := e.Submit(); err != nil {
		return nil, err
	}
	err = totals.Read(0, Bytes(sums))
	for i, later := range sums[width:] {
		sums[i%width] += later
	}
	return sums[:width], err
}
