package main

import (
	"os"
	"testing"
)

func TestThePagesAreCurrent(t *testing.T) {
	want, err := gather("../../../engine")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../" + output); err != nil || string(got) != want {
		t.Errorf("interp/%s is out of date (%v); run go generate ./interp/...", output, err)
	}
}
