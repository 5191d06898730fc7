package dashboard

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// tokenVariable fixes the token, so that Prometheus can go on scraping after a restart.
const tokenVariable = "RUNNEL_UI_TOKEN"

// fitToken is hard to guess, and needs no escapes in an address or a header.
var fitToken = regexp.MustCompile(`^[A-Za-z0-9_-]{16,}$`)

func chooseToken() (string, error) {
	switch token := os.Getenv(tokenVariable); {
	case token == "":
		return rand.Text(), nil
	case fitToken.MatchString(token):
		return token, nil
	default:
		return "", diag.Errorf(diag.Span{}, diag.Invalid, "%s must be 16 or more letters, digits, - or _", tokenVariable).
			Hintf("unset it to get a random token")
	}
}

// needToken takes the token only from a header. A cookie would also go to other
// ports, and along with the requests of other pages.
func needToken(token string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "this needs the header Authorization: Bearer TOKEN, with the token in the dashboard's address", http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}

// needLoopbackName refuses a page whose own name has been pointed at this
// machine (DNS rebinding). Any port will do, since a tunnel may change it.
func needLoopbackName(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch strings.ToLower((&url.URL{Host: r.Host}).Hostname()) {
		case "127.0.0.1", "localhost", "::1":
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "the dashboard answers only as 127.0.0.1 or localhost", http.StatusForbidden)
		}
	})
}

// contentPolicy allows the dashboard's own files, and no way to turn text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func withStrictHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
