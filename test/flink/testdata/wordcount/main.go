// Command wordcount is a compiled program that runs its job on a cluster.
package main

import (
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/runnel/runnel/engine/dataset"
)

type count struct {
	word string
	n    int
}

var shortest = flag.Int("shortest", 1, "the length of the shortest word to count")

func split(line string, emit func(count)) {
	for word := range strings.FieldsSeq(line) {
		emit(count{word, 1})
	}
}

func main() {
	flag.Parse()
	fmt.Println("starting") // a worker prints this too, which must do no harm
	env := dataset.NewRemoteEnvironment(flag.Arg(0))
	if err := env.SetParallelism(2); err != nil {
		log.Fatal(err)
	}
	env.FromElements("To be", "or not to be, not").Map(strings.ToLower).FlatMap(split).
		Filter(func(c count) bool { return len(c.word) >= *shortest }).GroupBy("word").Sum("n").Print()
	if _, err := env.Execute("compiled word count"); err != nil {
		log.Fatal(err)
	}
}
