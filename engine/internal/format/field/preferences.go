package field

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Preferences is what the user has said about the values of a file.
type Preferences struct {
	Dates DateStyle
	// DecimalMark is ".", ",", or empty if it must be guessed.
	DecimalMark string
	// CommasLikely is set if the file may well come from where 1.234 is a whole number.
	CommasLikely bool
	// Typed is set for a sheet. Its real numbers are never quoted, have a point, and
	// tell nothing of how those in its texts are written.
	Typed bool
	Zone  *time.Location
	// FolderKeys names the columns that partition folders give.
	FolderKeys []string

	// chosen holds types by the paths of their columns, until they are claimed.
	chosen     map[string]types.Type
	chosenSpan diag.Span
	paths      []string // those asked for
}

// ReadPreferences reads the options that read_csv and read_json share.
func ReadPreferences(o *connector.Options, zone *time.Location) *Preferences {
	prefs := &Preferences{Zone: zone, chosen: map[string]types.Type{}}
	if option, given := o.Lookup("date_format"); given {
		var ok bool
		if prefs.Dates, ok = parseDateFormat(option.Value); !ok {
			o.Reject("date_format", "a day, a month and a year such as 'dd/MM/yyyy' (a time after the date needs no format)")
		}
	}
	option, _ := o.Lookup("types")
	prefs.chosenSpan = option.ValueSpan
	for rest := strings.TrimSpace(option.Value); rest != ""; {
		path, t, after, ok := cutChoice(rest)
		if !ok {
			o.Reject("types", "columns with scalar types, such as 'zip STRING, price DECIMAL(10, 2)'")
			break
		}
		prefs.chosen[path], rest = t, strings.TrimSpace(after)
	}
	return prefs
}

// HasChosenType reports whether the user gave a type to the column at path.
func (p *Preferences) HasChosenType(path string) bool {
	_, ok := p.chosen[path]
	return ok
}

// ClaimType returns the type that the user gave to the column at path.
func (p *Preferences) ClaimType(path string) (types.Type, bool) {
	p.paths = append(p.paths, path)
	t, ok := p.chosen[path]
	delete(p.chosen, path)
	return t, ok
}

// Unclaimed returns the paths with a chosen type that nobody has asked for.
func (p *Preferences) Unclaimed() []string { return slices.Sorted(maps.Keys(p.chosen)) }

// Err reports a chosen type whose column the file lacks.
func (p *Preferences) Err() error {
	if len(p.chosen) == 0 {
		return nil
	}
	path := p.Unclaimed()[0]
	return diag.Errorf(p.chosenSpan, diag.UnknownName, "the option types names the column %q, which the file lacks", path).Suggest(path, p.paths)
}

// cutChoice reads the first entry of a list such as "a INT, `b, c` DECIMAL(9, 2)".
func cutChoice(list string) (path string, t types.Type, rest string, ok bool) {
	quoted, isQuoted := strings.CutPrefix(list, "`")
	if isQuoted {
		path, list, _ = strings.Cut(quoted, "`")
	}
	entry, rest, _ := strings.Cut(list, ",")
	var parameters string
	if open := strings.IndexByte(entry, '('); open >= 0 {
		parameters, rest, _ = strings.Cut(list[open+1:], ")")
		entry, rest = entry[:open], strings.TrimPrefix(strings.TrimSpace(rest), ",")
	}
	entry = strings.TrimSpace(entry)
	nameStart := strings.LastIndexByte(entry, ' ') + 1
	if !isQuoted {
		path = strings.TrimSpace(entry[:nameStart])
	}
	t, ok = scalarType(strings.ToUpper(entry[nameStart:]), parameters)
	return path, t, rest, ok && path != ""
}

func scalarType(name, parameters string) (types.Type, bool) {
	var numbers []int
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.ParseUint(parameter, 10, 8)
		if err != nil {
			return types.Null, false
		}
		numbers = append(numbers, int(n))
	}
	switch given := len(numbers); name {
	case "DECIMAL", "NUMERIC":
		numbers = append(numbers, []int{10, 0}[min(given, 2):]...)
		precision, scale := numbers[0], numbers[1]
		return types.Decimal(precision, scale), given <= 2 && max(scale, 1) <= precision && precision <= types.MaxDecimalPrecision
	case "TIME":
		t := types.Time(append(numbers, 0)[0])
		return t, given <= 1 && t.Precision <= 3
	case "TIMESTAMP", "TIMESTAMP_LTZ":
		t := types.Timestamp(append(numbers, 6)[0])
		if name != "TIMESTAMP" {
			t.Kind = types.KindTimestampLTZ
		}
		return t, given <= 1 && t.Precision <= types.MaxTimePrecision
	}
	t, ok := map[string]types.Type{
		"STRING": types.String, "VARCHAR": types.String, "BOOLEAN": types.Boolean, "DATE": types.Date,
		"TINYINT": types.TinyInt, "SMALLINT": types.SmallInt, "INT": types.Int, "INTEGER": types.Int, "BIGINT": types.BigInt,
		"FLOAT": types.Float, "DOUBLE": types.Double,
	}[name]
	return t, ok && len(numbers) == 0
}
