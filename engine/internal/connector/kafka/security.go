package kafka

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"regexp"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/userpath"
)

func readSecurity(o *connector.Options) (options []kgo.Opt) {
	protocol := o.Choice("properties.security.protocol", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	if strings.HasSuffix(protocol, "SSL") {
		options = append(options, kgo.DialTLSConfig(readTLS(o)))
	}
	if strings.HasPrefix(protocol, "SASL") {
		options = append(options, readSASL(o))
	}
	return options
}

func readSASL(o *connector.Options) kgo.Opt {
	const key = "properties.sasl.jaas.config"
	o.Required(key)
	option, _ := o.Lookup(key)
	values := map[string]string{}
	entry := regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))`)
	for _, match := range entry.FindAllStringSubmatch(o.Secret(key), -1) {
		values[match[1]] = o.Expand(option, regexp.MustCompile(`\\(.)`).ReplaceAllString(match[2]+match[3]+match[4], "$1"))
	}
	user, password := values["username"], values["password"]
	if user == "" || password == "" {
		o.RejectSecret(key, `a login module with username="..." and password="..."`)
	}
	switch o.Choice("properties.sasl.mechanism", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512") {
	case "PLAIN":
		return kgo.SASL(plain.Auth{User: user, Pass: password}.AsMechanism())
	case "SCRAM-SHA-256":
		return kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha256Mechanism())
	default:
		return kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha512Mechanism())
	}
}

func readTLS(o *connector.Options) *tls.Config {
	const prefix = "properties.ssl."
	o.Choice(prefix+"truststore.type", "PEM")
	o.Choice(prefix+"keystore.type", "PEM")
	o.Choice(prefix+"endpoint.identification.algorithm", "https")
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if text, key := readPEM(o, prefix+"truststore.", "certificates"); key != "" {
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(text) {
			o.RejectSecret(key, "certificates in PEM form; keytool -list -rfc prints those of a Java store")
		}
	}
	if text, key := readPEM(o, prefix+"keystore.", "key", "certificate.chain"); key != "" {
		own, err := tls.X509KeyPair(text, text)
		if settings.Certificates = []tls.Certificate{own}; err != nil {
			o.RejectSecret(key, "a certificate and its key in PEM form, without a password")
		}
	}
	return settings
}

// readPEM returns the text of a store, which is in a file or within options, and
// the key of an option that gave it.
func readPEM(o *connector.Options, prefix string, inline ...string) (text []byte, key string) {
	if option, given := o.Lookup(prefix + "location"); given {
		text, err := os.ReadFile(userpath.Expand(option.Value))
		o.Fail(diag.At(option.ValueSpan, diag.IO, err))
		return text, option.Key
	}
	for _, name := range inline {
		if value := o.Secret(prefix + name); value != "" {
			text, key = append(text, value+"\n"...), prefix+name
		}
	}
	return text, key
}
