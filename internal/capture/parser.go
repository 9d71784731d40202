package capture

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"

	"github.com/sf-engine/sf/market"
)

var errNewerFormat = errors.New("the capture is in a newer format")

// parser turns lines into records. A frame's line in the usual layout is only
// split, which costs no allocation and no pass over the frame.
type parser struct {
	// venues are those for which splitting has agreed with a full parse. That
	// keeps a file whose lines have keys after the frame on the slow path.
	venues []market.Venue
}

// maxSplitVenues bounds parser.venues; the lines of any others are parsed fully.
const maxSplitVenues = 8

func (p *parser) parse(line []byte, record *Record) (found bool, err error) {
	if t, venue, frame, ok := split(line); ok {
		for _, known := range p.venues {
			if string(venue) == string(known) {
				*record = Record{Line: record.Line, Time: t, Venue: known, Kind: Frame, Data: frame}
				return true, nil
			}
		}
	}
	return p.parseFully(line, record)
}

// split takes apart {"t":1,"venue":"v","frame":{...}}, with or without a space
// after each colon and comma.
func split(line []byte) (t market.Time, venue, frame []byte, ok bool) {
	const maxDigits = 19 // these cannot overflow a uint64
	rest, hasTime := skip(line, `{"t":`)
	var nanos uint64
	digits := 0
	for ; digits < min(len(rest), maxDigits) && rest[digits]-'0' <= 9; digits++ {
		nanos = nanos*10 + uint64(rest[digits]-'0')
	}
	rest, hasComma := skip(rest[digits:], `,`)
	rest, hasVenue := skip(rest, `"venue":`)
	rest, hasQuote := bytes.CutPrefix(rest, []byte{'"'})
	venue, rest, _ = bytes.Cut(rest, []byte{'"'})
	rest, hasSecondComma := skip(rest, `,`)
	rest, hasFrame := skip(rest, `"frame":`)
	frame, isClosed := bytes.CutSuffix(rest, []byte{'}'})
	ok = hasTime && digits > 0 && nanos <= math.MaxInt64 && hasComma && hasVenue && hasQuote && hasSecondComma && hasFrame && isClosed
	return market.Time(nanos), venue, frame, ok && isBracketed(frame)
}

// skip takes prefix, and one space after it, off text.
func skip(text []byte, prefix string) (rest []byte, ok bool) {
	if len(text) <= len(prefix) || string(text[:len(prefix)]) != prefix {
		return nil, false
	}
	if text[len(prefix)] == ' ' {
		return text[len(prefix)+1:], true
	}
	return text[len(prefix):], true
}

// isBracketed reports whether text begins and ends as an object or an array does.
func isBracketed(text []byte) bool {
	if len(text) < 2 {
		return false
	}
	first, last := text[0], text[len(text)-1]
	return first == '{' && last == '}' || first == '[' && last == ']'
}

// isCutShort reports whether line is the start of a JSON object that does not end.
func isCutShort(line []byte) bool {
	err := json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage))
	return line[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF)
}

type envelope struct {
	Format int             `json:"format"`
	Time   json.Number     `json:"t"`
	Venue  market.Venue    `json:"venue"`
	Frame  json.RawMessage `json:"frame"`
	Sent   json.RawMessage `json:"sent"`
	Market *market.Market  `json:"market"`
}

func (p *parser) parseFully(line []byte, record *Record) (found bool, err error) {
	var e envelope
	err = json.Unmarshal(line, &e)
	switch {
	case e.Format > format:
		return false, fmt.Errorf("%w: %d, where this sf reads up to %d", errNewerFormat, e.Format, format)
	case err != nil:
		return false, describe(err)
	case e.Format > 0 && e.Frame == nil && e.Sent == nil && e.Market == nil:
		return false, nil
	}
	if err := e.fill(record); err != nil {
		return false, err
	}
	if record.Kind == Terms && !statesFees(line) {
		record.Market.Fees = market.Fees{}
	}
	if _, venue, frame, ok := split(line); ok && string(venue) == string(e.Venue) && bytes.Equal(frame, e.Frame) && len(p.venues) < maxSplitVenues {
		p.venues = append(p.venues, e.Venue)
	}
	return true, nil
}

func describe(err error) error {
	mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return fmt.Errorf("it cannot be read as JSON: %.200s", err.Error())
	case mistyped.Type == reflect.TypeFor[json.Number](): // such an error names no field
		return errors.New(`"t" is not a number`)
	case mistyped.Field == "":
		return errors.New("it is not a JSON object")
	}
	return fmt.Errorf("%q cannot be a JSON %.40s", mistyped.Field, mistyped.Value)
}

func (e *envelope) fill(record *Record) (err error) {
	*record = Record{Line: record.Line, Venue: e.Venue}
	if record.Time, err = parseTime(string(e.Time)); err != nil {
		return err
	}
	switch {
	case e.Venue == "":
		return errors.New(`it has no "venue"`)
	case e.Frame != nil:
		record.Kind = Frame
		record.Data, err = wireText(e.Frame)
	case e.Sent != nil:
		record.Kind = Sent
		record.Data, err = wireText(e.Sent)
	case e.Market != nil:
		record.Kind, record.Market, e.Market.Venue = Terms, e.Market, e.Venue
		err = checkTerms(e.Market)
	default:
		return errors.New(`it has no "frame", "sent" or "market"`)
	}
	return err
}

// parseTime also takes 1.7e+18, which is what some versions of jq make of a time.
func parseTime(text string) (market.Time, error) {
	if nanos, err := strconv.ParseInt(text, 10, 64); err == nil && nanos >= 0 {
		return market.Time(nanos), nil
	}
	nanos, err := strconv.ParseFloat(text, 64)
	if err != nil || nanos < 0 || nanos >= math.MaxInt64 || nanos != math.Trunc(nanos) {
		return 0, errors.New(`its "t" is not a time in Unix nanoseconds`)
	}
	return market.Time(nanos), nil
}

func wireText(stored json.RawMessage) ([]byte, error) {
	if isBracketed(stored) {
		return stored, nil
	}
	var text *string
	if json.Unmarshal(stored, &text) != nil || text == nil {
		return nil, errors.New("its message is not an object, an array or a string")
	}
	return []byte(*text), nil
}

// statesFees reports whether a line of terms gives its taker rate. One that is null
// or left out is unknown, not zero.
func statesFees(line []byte) bool {
	var stated struct {
		Market struct {
			Fees struct{ TakerRate *json.Number }
		}
	}
	return json.Unmarshal(line, &stated) == nil && stated.Market.Fees.TakerRate != nil
}

// checkTerms holds a file's terms to the bounds that the catalogs keep.
func checkTerms(m *market.Market) error {
	fees := m.Fees
	switch {
	case m.ID == "":
		return errors.New(`its market has no "marketId"`)
	case fees.Exponent < 0 || fees.Exponent > market.MaxFeeExponent || min(fees.Taker, fees.Maker) < 0 || max(fees.Taker, fees.Maker) > market.Whole:
		return errors.New("its market's fees are out of range")
	}
	return nil
}
