package serve

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/mc"
)

// A frame is the lengths of a text and of a payload, as two little-endian uint64, and then those two. The text is JSON.
// Lists of float64 and of bytes lie in the payload. A request gives each as [offset, length], in bytes.
// A reply gives each as an object whose only key is a NUL, with [offset, length, isNumbers]; with null, that object is NaN.
const prefixSize = 16

// maxFrame is the most that a request may hold, in bytes.
const maxFrame = 1 << 36

// A receiver reads requests.
type receiver struct {
	in      *bufio.Reader
	payload []byte
	options json.Options
}

func newReceiver(in io.Reader) *receiver {
	const bufferSize = 64 << 10
	r := &receiver{in: bufio.NewReaderSize(in, bufferSize)}
	r.options = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.RejectUnknownMembers(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(r.readBytes), json.UnmarshalFromFunc(r.readNumbers))))
	return r
}

// receive returns io.EOF if the input ends between frames.
func (r *receiver) receive(value any) error {
	var prefix [prefixSize]byte
	if _, err := io.ReadFull(r.in, prefix[:]); err != nil {
		return err
	}
	text, payload := binary.LittleEndian.Uint64(prefix[:]), binary.LittleEndian.Uint64(prefix[prefixSize/2:])
	if text > maxFrame || payload > maxFrame {
		return errors.New("the input is no request; this command is for the Python package alone")
	}
	frame, err := readFull(r.in, int(text+payload))
	if err != nil {
		return err
	}
	r.payload = frame[text:]
	defer func() { r.payload = nil }()
	return json.Unmarshal(frame[:text], value, r.options)
}

// readFull takes memory only as the bytes arrive, so that a false length costs nothing.
func readFull(in io.Reader, size int) (frame []byte, err error) {
	const first, growth = 1 << 20, 16
	for len(frame) < size && err == nil {
		longer := make([]byte, min(size, max(first, growth*len(frame))))
		_, err = io.ReadFull(in, longer[copy(longer, frame):])
		frame = longer
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return frame, err
}

func (r *receiver) readBytes(d *jsontext.Decoder, list *[]byte) error {
	var span *[2]uint64
	if err := json.UnmarshalDecode(d, &span); err != nil || span == nil {
		return err
	}
	offset, length := span[0], span[1]
	if size := uint64(len(r.payload)); offset > size || length > size-offset {
		return fmt.Errorf("the %d bytes from %d lie outside the payload", length, offset)
	}
	*list = r.payload[offset:][:length:length]
	return nil
}

func (r *receiver) readNumbers(d *jsontext.Decoder, list *[]float64) error {
	var packed []byte
	if err := r.readBytes(d, &packed); err != nil || packed == nil {
		return err
	}
	*list = make([]float64, len(packed)/8)
	_, err := binary.Decode(packed, binary.LittleEndian, *list)
	return err
}

// A sender writes replies. Goroutines may share it.
type sender struct {
	mu      sync.Mutex
	out     io.Writer
	payload []byte
	options json.Options
}

func newSender(out io.Writer) *sender {
	s := &sender{out: out}
	s.options = json.JoinOptions(jsonio.Conventions, json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(writeNumber), json.MarshalToFunc(s.writeNumbers), json.MarshalToFunc(s.writeBytes),
		json.MarshalToFunc(func(e *jsontext.Encoder, times *mc.Arrivals) error { return s.writeNumbers(e, (*[]float64)(times)) }))))
	return s
}

func (s *sender) send(value any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.payload = nil }()
	text, err := json.Marshal(value, s.options)
	if err != nil {
		return err
	}
	for len(text)%8 != 0 { // so that the reader can use the numbers where they lie
		text = append(text, ' ')
	}
	const mostJoined = 32 << 10 // One write wakes the reader once, and a long payload is not worth copying for that.
	frame := make([]byte, 0, prefixSize+len(text)+min(len(s.payload), mostJoined))
	frame = binary.LittleEndian.AppendUint64(frame, uint64(len(text)))
	frame = append(binary.LittleEndian.AppendUint64(frame, uint64(len(s.payload))), text...)
	joined := min(len(s.payload), mostJoined)
	if _, err = s.out.Write(append(frame, s.payload[:joined]...)); err == nil && joined < len(s.payload) {
		_, err = s.out.Write(s.payload[joined:])
	}
	return err
}

// writeNumber writes an infinity as a number that overflows.
func writeNumber(e *jsontext.Encoder, x *float64) error {
	switch {
	case math.IsNaN(*x):
		return e.WriteValue(jsontext.Value(`{"\u0000":null}`))
	case math.IsInf(*x, 1):
		return e.WriteValue(jsontext.Value("1e999"))
	case math.IsInf(*x, -1):
		return e.WriteValue(jsontext.Value("-1e999"))
	}
	return e.WriteToken(jsontext.Float(*x))
}

func (s *sender) writeNumbers(e *jsontext.Encoder, list *[]float64) error {
	s.payload = append(s.payload, make([]byte, -len(s.payload)&7)...)
	offset := len(s.payload)
	s.payload, _ = binary.Append(s.payload, binary.LittleEndian, *list) // It takes any []float64.
	return s.writeSpan(e, offset, true)
}

func (s *sender) writeBytes(e *jsontext.Encoder, list *[]byte) error {
	offset := len(s.payload)
	s.payload = append(s.payload, *list...)
	return s.writeSpan(e, offset, false)
}

func (s *sender) writeSpan(e *jsontext.Encoder, offset int, isNumbers bool) error {
	text := strconv.AppendInt(append(e.AvailableBuffer(), `{"\u0000":[`...), int64(offset), 10)
	text = strconv.AppendInt(append(text, ','), int64(len(s.payload)-offset), 10)
	text = strconv.AppendBool(append(text, ','), isNumbers)
	return e.WriteValue(append(text, "]}"...))
}
