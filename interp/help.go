package interp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
)

const introduction = `Type Flink SQL, ended by a semicolon, or Go. The first words decide which it is.

  SELECT * FROM 'data.csv' LIMIT 5;
  env.FromElements("to be", "or not").Map(strings.ToUpper)

A query, a stream or a data set is previewed at once; only INSERT and Execute write.
In Go, env builds streams, benv data sets, and tenv tables. In SQL, ${name} is a Go variable.
%connect URL sends the same jobs to a Flink cluster.
`

func (s *Session) help(_ context.Context, c call) error {
	topic := strings.Trim(c.argument.Text(), "'")
	if topic == "" {
		s.show(render.Help(overview()))
		return nil
	}
	if text := s.helpOn(topic); text != "" {
		s.show(render.Help(text))
		return nil
	}
	return diag.Errorf(c.argument, diag.UnknownName, "no help on %q", topic).
		Hintf("%%help alone lists the topics").Suggest(topic, s.topicNames())
}

// helpOn looks a topic up. Letter case tells Go's Map from SQL's MAP.
func (s *Session) helpOn(topic string) string {
	if page := goPages.named(topic); page != "" {
		return page
	}
	page, _ := s.explainTopic(topic)
	if api := engineNamesLike(topic); api != "" && topic != strings.ToUpper(topic) {
		page = strings.TrimSpace(api + "\n" + page)
	}
	if page != "" {
		return page
	}
	declaration, _ := s.describeGo(topic, len(topic))
	return cmp.Or(declaration, engineNamesLike(topic))
}

func overview() string {
	var text strings.Builder
	text.WriteString(introduction + "\n")
	for _, c := range commands() {
		usage := c.usage()
		if c.options != nil {
			usage = strings.Replace(usage, strings.Join(c.options, "|"), "KIND", 1)
		}
		summary, _, _ := strings.Cut(strings.TrimSuffix(c.doc, "."), ". ")
		fmt.Fprintf(&text, "  %-14s %s.\n", usage, summary)
	}
	text.WriteString("\nMore: %help sql, go, functions, connectors or settings, and any name from those.\n")
	return text.String()
}

func (s *Session) topicNames() []string {
	names := slices.Concat([]string{"sql", "go", "functions", "connectors", "settings"}, sqlPages.names(), goPages.names())
	for _, c := range commands() {
		names = append(names, c.name)
	}
	for _, topic := range s.tenv.Topics() {
		names = append(names, topic.Name)
	}
	return names
}

// explainTopic gives help on anything but Go.
func (s *Session) explainTopic(name string) (string, bool) {
	topics := s.tenv.Topics()
	switch name {
	case "functions":
		return listNames(functionNames(topics)), true
	case "connectors", "settings":
		return listTopics(topics, func(t table.Topic) bool { return t.Kind+"s" == name }), true
	}
	var pages []string
	for _, c := range commands() {
		if c.name == name || strings.TrimLeft(c.name, "%") == name {
			pages = append(pages, fmt.Sprintf("%s\n  %s\n\nExample:\n  %s\n", c.usage(), c.doc, strings.ReplaceAll(c.example, "\n", "\n  ")))
		}
	}
	switch page := sqlPage(name); {
	case name == "sql":
		pages = append(pages, listNames(sqlPages.names()))
	case name == "go":
		pages = append(pages, listNames(goPages.names()))
	case page != "":
		pages = append(pages, page)
	}
	for _, topic := range topics {
		if strings.EqualFold(topic.Name, name) {
			pages = append(pages, topicPage(topic, topics))
		}
	}
	return strings.Join(pages, "\n"), len(pages) > 0
}

func topicPage(topic table.Topic, all []table.Topic) string {
	switch topic.Kind {
	case "function":
		page := topic.Usage + "\n  " + topic.Doc + "\n"
		if topic.Example != "" {
			page += "\nExample:\n  SELECT " + topic.Example + ";\n"
		}
		if topic.Result != "" {
			page += "  → " + topic.Result + "\n"
		}
		return page
	case "connector":
		options := listTopics(all, func(t table.Topic) bool { return t.Connector == topic.Name })
		return fmt.Sprintf("'connector' = '%s'\n  %s\n\n%s", topic.Name, topic.Doc, options)
	default:
		return topicEntry(topic)
	}
}

func topicEntry(topic table.Topic) string {
	heading := "'" + topic.Name + "'"
	if topic.Default != "" {
		heading += ", by default '" + topic.Default + "'"
	}
	entry := heading + "\n  " + topic.Doc + "\n"
	if topic.Usage != "" {
		entry += "  It takes " + topic.Usage + ".\n"
	}
	return entry
}

func listTopics(all []table.Topic, keep func(table.Topic) bool) string {
	var text strings.Builder
	for _, topic := range all {
		if keep(topic) {
			text.WriteString(topicEntry(topic))
		}
	}
	return text.String()
}

func functionNames(all []table.Topic) (names []string) {
	for _, topic := range all {
		if topic.Kind == "function" {
			names = append(names, topic.Name)
		}
	}
	return names
}

func listNames(names []string) string {
	const lineWidth = 78
	lines := []string{""}
	for _, name := range names {
		if len(lines[len(lines)-1])+len(name) >= lineWidth {
			lines = append(lines, "")
		}
		lines[len(lines)-1] += name + " "
	}
	return strings.Join(lines, "\n") + "\n\n%help NAME explains one.\n"
}
