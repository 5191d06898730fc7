package fn

import (
	"net/url"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/types"
)

func urlFunctions() []*Scalar {
	return []*Scalar{
		function("PARSE_URL(url, part [, key])",
			"Gives the PROTOCOL, HOST, PATH, QUERY, REF, FILE, AUTHORITY or USERINFO of a URL, or one key's value in its QUERY. Nothing is decoded.",
			Example{"PARSE_URL('https://example.com/a?q=red', 'QUERY', 'q')", "red"},
			takes(aText, aText, optional(aText)).givesOrNull(types.String).by(parseURL)),
		function("URL_ENCODE(text)", "Encodes text as a web form does.",
			Example{"URL_ENCODE('a b/é')", "a+b%2F%C3%A9"}, takes(aText).gives(types.String).by(encodeForm)),
		function("URL_DECODE(text)", "Decodes the text of a web form, or gives NULL.",
			Example{"URL_DECODE('a+b%2F')", "a b/"}, takes(aText).givesOrNull(types.String).by(func(r *row) {
				decoded, err := url.QueryUnescape(r.text(0))
				r.setTextOrNull(validText(decoded), err == nil)
			})),
	}
}

func encodeForm(r *row) {
	const digits = "0123456789ABCDEF"
	s, buf := r.text(0), r.buf
	for i := range len(s) {
		switch c := s[i]; {
		case c|0x20-'a' < 26, c-'0' <= 9, c == '.', c == '-', c == '*', c == '_':
			buf = append(buf, c)
		case c == ' ':
			buf = append(buf, '+')
		default:
			buf = append(buf, '%', digits[c>>4], digits[c&15])
		}
	}
	r.build(buf)
}

func parseURL(r *row) {
	part, ok := urlPart(r.text(0), r.text(1))
	if !r.has(2) {
		r.setTextOrNull(part, ok)
		return
	}
	if ok && r.text(1) == "QUERY" {
		for pair := range strings.SplitSeq(part, "&") {
			if key, value, found := strings.Cut(pair, "="); found && key == r.text(2) {
				r.setText(value)
				return
			}
		}
	}
	r.setNull()
}

// urlPart splits a URL as Java's URL class does, which checks and decodes far
// less than net/url, and knows only a few protocols.
func urlPart(s, name string) (string, bool) {
	s, ref, hasRef := strings.Cut(trimBlanks(s), "#")
	protocol, file, hasProtocol := strings.Cut(s, ":")
	protocol = strings.ToLower(protocol)
	authority, hasAuthority := strings.CutPrefix(file, "//")
	if end := strings.IndexAny(authority, "/?"); !hasAuthority {
		authority = ""
	} else if end >= 0 {
		authority, file = authority[:end], authority[end:]
	} else {
		file = ""
	}
	user, host, hasUser, ok := splitAuthority(authority)
	if !ok || !hasProtocol || !slices.Contains([]string{"http", "https", "ftp", "file", "jar", "mailto"}, protocol) {
		return "", false
	}
	path, query, hasQuery := strings.Cut(file, "?")
	switch name {
	case "PROTOCOL":
		return protocol, true
	case "AUTHORITY":
		return authority, hasAuthority
	case "USERINFO":
		return user, hasUser
	case "HOST":
		return host, true
	case "FILE":
		return file, true
	case "PATH":
		return path, true
	case "QUERY":
		return query, hasQuery
	case "REF":
		return ref, hasRef
	}
	return "", false
}

func splitAuthority(authority string) (user, host string, hasUser, ok bool) {
	if user, host, hasUser = strings.Cut(authority, "@"); !hasUser {
		host = authority
	}
	address := strings.IndexByte(host, ']') + 1 // the colons of IPv6 start no port
	name, port, _ := strings.Cut(host[address:], ":")
	return user, host[:address+len(name)], hasUser, strings.Trim(port, "0123456789") == ""
}
