package connector

import "testing"

func TestShown(t *testing.T) {
	for _, c := range [][3]string{
		{"properties.sasl.jaas.config", "x", "******"},
		{"avro-confluent.basic-auth.user-info", "me:x", "******"},
		{"url", "jdbc:postgresql://me:a@b/c@host/db", "jdbc:postgresql://me:******@host/db"},
		{"url", "jdbc:postgresql://me:a?b@host/db", "jdbc:postgresql://me:******@host/db"},
		{"url", "jdbc:postgresql://host:5432/db?password=a@b&user=me@work", "jdbc:postgresql://host:5432/db?password=******&user=me@work"},
		{"path", "file:///tmp/a", "file:///tmp/a"},
	} {
		if got := Shown(c[0], c[1]); got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}
