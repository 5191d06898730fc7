package dashboard_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/render/dashboard"
)

func ExampleDashboard() {
	ui, err := dashboard.Start(0)
	if err != nil {
		log.Fatal(err)
	}
	defer ui.Close()
	log.Println("watch it at", ui.URL())

	env := stream.NewEnvironment(engine.WithJobListener(ui.Add))
	env.FromElements("tea").Print()
	_, err = env.Execute("menu")
	fmt.Println(err)
	// Output:
	// tea
	// <nil>
}

func ExampleEntry() {
	env := stream.NewEnvironment()
	env.FromElements("tea").Discard()
	job, _ := env.ExecuteAsync("menu")
	<-job.Done()

	ui, err := dashboard.StartFor(0, func() []dashboard.Entry {
		return []dashboard.Entry{{ID: 7, Name: "today's menu", Job: job}}
	})
	if err != nil {
		log.Fatal(err)
	}
	defer ui.Close()
	fmt.Println(strings.HasPrefix(ui.URL(), "http://127.0.0.1:"))
	// Output: true
}
