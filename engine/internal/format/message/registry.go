package message

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/avro"
	"github.com/runnel/runnel/internal/diag"
)

const (
	registryTimeout = 10 * time.Second
	mostSchemaBytes = 16 << 20
)

// registry is Confluent's schema registry. It is safe for concurrent use.
type registry struct {
	site          diag.Span
	address       *url.URL // without a user
	authorization string
	schemas       sync.Map // of *avro.Schema, by id
}

func registryOptions(name string) []connector.OptionDoc {
	return []connector.OptionDoc{
		{Key: name + ".url", Doc: "The address of the schema registry."},
		{Key: name + ".schema-registry.url", Doc: "The older name of that."},
		{Key: name + ".subject", Doc: "The subject under which a sink registers its schema; TOPIC-value or TOPIC-key by default."},
		{Key: name + ".schema", Doc: "The schema that a sink writes, instead of one derived from its columns."},
		{Key: name + ".basic-auth.credentials-source", Doc: "USER_INFO or URL."},
		{Key: name + ".basic-auth.user-info", Doc: "user:password, or ${env:NAME}."},
		{Key: name + ".bearer-auth.credentials-source", Doc: "STATIC_TOKEN."},
		{Key: name + ".bearer-auth.token", Doc: "The token, or ${env:NAME}."},
	}
}

func readRegistry(name string, o *connector.Options) *registry {
	key := name + ".url"
	if _, isOldForm := o.Lookup(name + ".schema-registry.url"); isOldForm {
		key = name + ".schema-registry.url"
	}
	o.Required(key)
	option, _ := o.Lookup(key)
	address, err := url.Parse(o.Secret(key))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		o.RejectSecret(key, "a URL that starts with http:// or https://")
		return &registry{}
	}
	r := &registry{site: option.KeySpan, address: address, authorization: readAuthorization(name, o, address.User)}
	address.User = nil
	return r
}

// readAuthorization returns the value of that header, or "". User is that of the URL.
func readAuthorization(name string, o *connector.Options, user *url.Userinfo) string {
	infoKey, sourceKey, tokenKey := name+".basic-auth.user-info", name+".basic-auth.credentials-source", name+".bearer-auth.token"
	credentials, token := o.Secret(infoKey), o.Secret(tokenKey)
	if o.Choice(sourceKey, "USER_INFO", "URL") == "URL" {
		o.NeedlessWithout("'"+sourceKey+"' = 'USER_INFO'", infoKey)
	}
	if password, _ := user.Password(); credentials == "" && user != nil {
		credentials = user.Username() + ":" + password
	}
	o.Choice(name+".bearer-auth.credentials-source", "STATIC_TOKEN")
	if credentials == "" {
		o.NeedlessWithout("a user and a password", sourceKey)
	}
	switch {
	case token != "" && credentials != "":
		o.RejectSecret(tokenKey, "left out if there is a user and a password")
	case token != "":
		return "Bearer " + token
	case credentials != "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
	}
	o.NeedlessWithout("'"+tokenKey+"'", name+".bearer-auth.credentials-source")
	return ""
}

// answer has the members of all the registry's answers.
type answer struct {
	ID                          uint32
	Schema, SchemaType, Message string
	References                  []any
}

func (r *registry) schema(ctx context.Context, id uint32) (*avro.Schema, error) {
	if known, ok := r.schemas.Load(id); ok {
		return known.(*avro.Schema), nil
	}
	a, err := r.ask(ctx, http.MethodGet, nil, "schemas", "ids", fmt.Sprint(id))
	var schema *avro.Schema
	switch {
	case err != nil:
	case cmp.Or(a.SchemaType, "AVRO") != "AVRO":
		err = fmt.Errorf("it is %q, and only Avro is supported", a.SchemaType)
	case len(a.References) > 0:
		err = errors.New("it refers to other subjects, which is not supported")
	default:
		schema, err = avro.Parse(a.Schema)
	}
	if err != nil {
		return nil, diag.Errorf(r.site, diag.IO, "cannot get schema %d from the registry at %s: %w", id, r.address.Host, err)
	}
	r.schemas.Store(id, schema)
	return schema, nil
}

func (r *registry) register(ctx context.Context, subject string, schema *avro.Schema) (uint32, error) {
	body, _ := json.Marshal(map[string]string{"schema": schema.String()}) // strings always can be
	a, err := r.ask(ctx, http.MethodPost, body, "subjects", url.PathEscape(subject), "versions")
	if err != nil {
		return 0, diag.Errorf(r.site, diag.IO, "cannot register a schema for %q with the registry at %s: %w", subject, r.address.Host, err)
	}
	return a.ID, nil
}

func (r *registry) ask(ctx context.Context, method string, body []byte, path ...string) (a answer, _ error) {
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, r.address.JoinPath(path...).String(), bytes.NewReader(body))
	if err != nil {
		return a, err
	}
	request.Close = true // questions are rare, and an idle connection would outlive the job
	request.Header.Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	if r.authorization != "" {
		request.Header.Set("Authorization", r.authorization)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return a, cmp.Or(errors.Unwrap(err), err) // without the URL
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, mostSchemaBytes)).Decode(&a)
	if response.StatusCode != http.StatusOK {
		return a, fmt.Errorf("it answers %d %.200q", response.StatusCode, cmp.Or(a.Message, http.StatusText(response.StatusCode)))
	}
	return a, err
}
