// Command wordcount counts words as a stream, in SQL and as a data set, with
// the same calls that a session takes. Run it in the examples folder.
package main

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

// Count is how often a word has occurred.
type Count struct {
	Word string
	N    int
}

func tokenize(line string, emit func(Count)) {
	for word := range strings.FieldsSeq(line) {
		emit(Count{word, 1})
	}
}

func main() {
	env := stream.NewEnvironment()
	words := env.FromElements("to be", "or not to be").FlatMap(tokenize)
	if err := errors.Join(asStream(words), inSQL(env, words), asDataSet()); err != nil {
		log.Fatal(err)
	}
}

func asStream(words *stream.DataStream) error {
	running, err := words.KeyBy("Word").Sum("N").Collect()
	fmt.Println(running)
	return err
}

func inSQL(env *stream.Environment, words *stream.DataStream) error {
	tenv := table.NewEnvironment(env)
	if err := tenv.RegisterDataStream("words", words); err != nil {
		return err
	}
	if err := tenv.RegisterFunction("shout", func(s string) string { return strings.ToUpper(s) + "!" }); err != nil {
		return err
	}
	rows, err := tenv.SQLQuery("SELECT shout(Word) AS word, SUM(N) AS n FROM words GROUP BY Word").Collect()
	fmt.Println(rows)
	return err
}

func asDataSet() error {
	benv := dataset.NewEnvironment()
	benv.ReadTextFile("data/book.txt").FlatMap(tokenize).GroupBy("Word").Sum("N").WriteAsCSV("counts")
	result, err := benv.Execute("word count")
	if err == nil {
		fmt.Println(result.RowsWritten, "words written to counts")
	}
	return err
}
