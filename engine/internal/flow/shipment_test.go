package flow

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/flinksql"
)

// No server is contacted: the host's name only goes into the settings.
const elsewhere = "http://flink.invalid:8081"

func TestWarningsOfAClusterElsewhere(t *testing.T) {
	const files = "files do not travel: the cluster's machines must see /a, /b too"
	for _, c := range []struct {
		url, header string
		paths, want []string
	}{
		{url: "localhost:8081", header: "Bearer x", paths: []string{"/a"}},
		{url: "http://127.0.0.2:8081", paths: []string{"/a"}},
		{url: "http://[::1]:8081", paths: []string{"/a"}},
		{url: elsewhere},
		{url: elsewhere, paths: []string{"/a", "/b"}, want: []string{files}},
		{url: "https://flink.invalid", header: "Bearer x", paths: []string{"/a", "/b"}, want: []string{files}},
		{url: elsewhere, header: "Bearer x", want: []string{"the authorization header is sent unencrypted; use https"}},
	} {
		for _, key := range []string{config.JobManagerKey, config.GatewayKey} {
			settings := config.New()
			if err := errors.Join(settings.Set(key, c.url), settings.Set(config.AuthorizationKey, c.header)); err != nil {
				t.Fatal(err)
			}
			if got := warnings(settings.Settings().Cluster, c.paths); !slices.Equal(got, c.want) {
				t.Errorf("%s = %s: got %q, want %q", key, c.url, got, c.want)
			}
		}
	}
}

func TestAGatewayElsewhereNeedsAFolderForJars(t *testing.T) {
	e := NewEnv(false, nil)
	if err := e.Config.Set(config.GatewayKey, elsewhere); err != nil {
		t.Fatal(err)
	}
	_, err := e.packFunctions(shipment{}, flink.Statements{}, &flinksql.Script{IsQuery: true, Functions: []flinksql.Function{{Name: "shout"}}})
	if err == nil || !strings.Contains(err.Error(), "shout is a Go function") || !strings.Contains(err.Error(), config.JarFolderKey) {
		t.Errorf("got %v", err)
	}
}
