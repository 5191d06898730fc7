package kernel

import (
	"math"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/internal/version"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/kernel/internal/wire"
)

// flinkVersion is that of the SQL dialect.
const flinkVersion = "2.2"

func (s *server) info(request) (wire.Object, error) {
	language := wire.Object{
		"name": "go", "version": strings.TrimPrefix(runtime.Version(), "go"), "mimetype": "text/x-go",
		"file_extension": ".runnel", "pygments_lexer": "go", "codemirror_mode": "go",
	}
	if s.onlySQL {
		language = wire.Object{
			"name": "sql", "version": flinkVersion, "mimetype": "text/x-sql",
			"file_extension": ".sql", "pygments_lexer": "sql", "codemirror_mode": "sql",
		}
	}
	return wire.Object{
		"protocol_version": wire.Version, "implementation": "runnel", "implementation_version": version.Current(),
		"language_info": language, "banner": "runnel: Flink SQL and Go streams, live. Type %help to begin.",
		"help_links": []any{}, "debugger": false, "supported_features": []any{},
	}, nil
}

// codeAndCursor returns a request's code, and its cursor in bytes. The protocol
// counts code points.
func (r request) codeAndCursor() (code string, cursor int, err error) {
	content := struct {
		Code   string `json:"code"`
		Cursor int    `json:"cursor_pos"`
	}{Cursor: math.MaxInt}
	if err := r.parse(&content); err != nil {
		return "", 0, err
	}
	for offset := range content.Code {
		if content.Cursor <= 0 {
			return content.Code, offset, nil
		}
		content.Cursor--
	}
	return content.Code, len(content.Code), nil
}

func (s *server) complete(r request) (wire.Object, error) {
	code, cursor, err := r.codeAndCursor()
	if err != nil {
		return nil, err
	}
	first, candidates := s.session.Complete(code, cursor, s.onlySQL)
	start, end := utf8.RuneCountInString(code[:first]), utf8.RuneCountInString(code[:cursor])
	matches, types := []string{}, []wire.Object{}
	for _, c := range candidates {
		matches = append(matches, c.Text)
		types = append(types, wire.Object{"text": c.Text, "type": c.Kind, "signature": c.Detail, "start": start, "end": end})
	}
	return wire.Object{
		"matches": matches, "cursor_start": start, "cursor_end": end,
		"metadata": wire.Object{"_jupyter_types_experimental": types},
	}, nil
}

func (s *server) inspect(r request) (wire.Object, error) {
	code, cursor, err := r.codeAndCursor()
	if err != nil {
		return nil, err
	}
	data := wire.Object{}
	help, found := s.session.Inspect(code, cursor, s.onlySQL)
	if found {
		data["text/plain"] = render.Value(help).Text(render.Style{})
	}
	return wire.Object{"found": found, "data": data, "metadata": wire.Object{}}, nil
}

func (s *server) isComplete(r request) (wire.Object, error) {
	var content struct{ Code string }
	if err := r.parse(&content); err != nil {
		return nil, err
	}
	if !interp.NeedsMore(content.Code, s.onlySQL) {
		if s.session.Malformed(content.Code, s.onlySQL) {
			return wire.Object{"status": "invalid"}, nil
		}
		return wire.Object{"status": "complete"}, nil
	}
	last := content.Code[strings.LastIndexByte(content.Code, '\n')+1:]
	indent := last[:len(last)-len(strings.TrimLeft(last, " \t"))]
	if strings.HasSuffix(last, "{") || strings.HasSuffix(last, "(") {
		indent += "    "
	}
	return wire.Object{"status": "incomplete", "indent": indent}, nil
}
