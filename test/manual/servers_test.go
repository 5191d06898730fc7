//go:build integration

package manual

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const hasServers = true

// prepare waits for a server of test/setup.sh, and gives it what the pages take for granted.
func prepare(ctx context.Context, t *testing.T, server string) {
	switch server {
	case "kafka":
		emptyTopic(ctx, t, "saleroom-bids")
	case "postgres":
		createSaleroom(ctx, t)
	case "flink":
		eventually(ctx, t, "test/setup.sh start-flink", func() error {
			var overview struct{ TaskManagers int }
			if err := getJSON("http://"+flinkAddress(0)+"/overview", &overview); err != nil || overview.TaskManagers < 2 {
				return errors.Join(errors.New("two TaskManagers are needed"), err)
			}
			return getJSON("http://"+flinkAddress(1)+"/v1/info", new(any))
		})
	case "jupyter":
		if _, err := os.Stat(filepath.Join(project, ".tools", "python", "bin", "jupyter")); err != nil {
			t.Fatal("run test/setup.sh: ", err)
		}
	}
}

func eventually(ctx context.Context, t *testing.T, setup string, try func() error) {
	for err := try(); err != nil; err = try() {
		select {
		case <-ctx.Done():
			t.Fatalf("run %s: %v", setup, err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func getJSON(url string, into any) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(into)
}

func emptyTopic(ctx context.Context, t *testing.T, name string) {
	client, err := kgo.NewClient(kgo.SeedBrokers(kafkaAddress))
	must(t, err)
	defer client.Close()
	deletion, creation := kmsg.NewPtrDeleteTopicsRequest(), kmsg.NewPtrCreateTopicsRequest()
	deletion.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: &name}}
	creation.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: 1, ReplicationFactor: 1}}
	eventually(ctx, t, "test/setup.sh start", func() error {
		if _, err := deletion.RequestWith(ctx, client); err != nil {
			return err
		}
		created, err := creation.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(created.Topics[0].ErrorCode)
	})
	eventually(ctx, t, "test/setup.sh start", func() error {
		known, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &name}}}).RequestWith(ctx, client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(known.Topics[0].ErrorCode)
	})
}

func createSaleroom(ctx context.Context, t *testing.T) {
	execute := func(database, statements string) {
		c, err := pgconn.Connect(ctx, "postgres://tester:open-sesame@"+postgresAddress+"/"+database)
		if err != nil {
			t.Fatal("run test/setup.sh start: ", err)
		}
		defer c.Close(ctx)
		for statement := range strings.SplitSeq(statements, ";") {
			must(t, c.Exec(ctx, statement).Close())
		}
	}
	execute("postgres", `DROP DATABASE IF EXISTS saleroom WITH (FORCE); DROP ROLE IF EXISTS me;
		CREATE ROLE me LOGIN PASSWORD 'going-gone'; CREATE DATABASE saleroom OWNER me`)
	execute("saleroom", `SET ROLE me; CREATE TABLE lots (id int PRIMARY KEY, title text);
		INSERT INTO lots VALUES (1, 'lamp'), (2, 'vase'), (3, 'clock');
		CREATE TABLE best (title text PRIMARY KEY, price int)`)
	t.Setenv("SALEROOM_PASSWORD", "going-gone")
}
