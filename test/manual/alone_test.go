//go:build !integration

package manual

import (
	"context"
	"testing"
)

const hasServers = false

func prepare(_ context.Context, t *testing.T, server string) {
	t.Fatal(server, " needs the tag integration")
}
