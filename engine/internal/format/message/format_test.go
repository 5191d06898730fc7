package message

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

// encode returns the format with some options, and its message for the number 258.
func encode(t *testing.T, name string, column types.Type, options ...string) (Format, []byte, error) {
	table := formattest.Table([]types.Type{column}, options...)
	o := connector.ReadOptions(table)
	f := Declared(connector.Option{Value: name}, table, o)
	if err := o.Err(); err != nil {
		return nil, nil, err
	}
	encoder, err := f.NewEncoder(t.Context(), "subject")
	if err != nil {
		return nil, nil, err
	}
	b := batch.New([]types.Type{column})
	b.Reset(1)
	b.Columns[0].Ints[0] = 258
	message, err := encoder(nil, b, 0)
	return f, message, err
}

func TestRawOptions(t *testing.T) {
	for order, want := range map[string]string{"big-endian": "00000102", "little-endian": "02010000"} {
		if _, got, err := encode(t, "raw", types.Int, "raw.endianness", order); fmt.Sprintf("%x", got) != want {
			t.Errorf("%s: got %x, %v", order, got, err)
		}
	}
	if _, _, err := encode(t, "raw", types.Int, "raw.charset", "UTF-16"); err == nil {
		t.Error("another charset was accepted")
	}
}

func TestAvroTimestampMapping(t *testing.T) {
	for legacy, want := range map[string]string{"true": `"timestamp-millis"`, "false": `"local-timestamp-millis"`} {
		f, _, err := encode(t, plainAvro, types.Timestamp(3), "avro.timestamp_mapping.legacy", legacy)
		if err != nil || !strings.Contains(f.(*avroFormat).schema.String(), want) {
			t.Errorf("with %s the schema lacks %s: %v", legacy, want, err)
		}
	}
}

func TestRegistryCredentials(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"message": "got [%s]"}`, r.Header.Get("Authorization"))
	}))
	defer registry.Close()
	withUser := strings.Replace(registry.URL, "//", "//a:b@", 1)
	for want, options := range map[string][]string{
		"got []":                     {"schema-registry.url", registry.URL},
		"got [Bearer t]":             {"url", registry.URL, "bearer-auth.credentials-source", "STATIC_TOKEN", "bearer-auth.token", "t"},
		"got [Basic YTpi]":           {"url", withUser, "basic-auth.credentials-source", "URL"},
		"got [Basic Yzpk]":           {"url", registry.URL, "basic-auth.credentials-source", "USER_INFO", "basic-auth.user-info", "c:d"},
		"= 'USER_INFO'":              {"url", withUser, "basic-auth.credentials-source", "URL", "basic-auth.user-info", "c:d"},
		"left out if there is a":     {"url", withUser, "bearer-auth.token", "t"},
		"no effect without a user":   {"url", registry.URL, "basic-auth.credentials-source", "USER_INFO"},
		"without 'avro-confluent.be": {"url", registry.URL, "bearer-auth.credentials-source", "STATIC_TOKEN"},
	} {
		for i := 0; i < len(options); i += 2 {
			options[i] = ConfluentAvro + "." + options[i]
		}
		if _, _, err := encode(t, ConfluentAvro, types.Int, options...); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", options, err, want)
		}
	}
}
