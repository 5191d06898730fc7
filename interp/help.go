package interp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/dialect"
	"github.com/runnel/runnel/internal/render"
)

const introduction = `Type Flink SQL, ended by a semicolon, or Go. The first words decide which.

  SELECT * FROM 'data.csv' LIMIT 5;
  env.FromElements("to be", "or not").Map(strings.ToUpper)

A query or a stream is previewed at once; only INSERT and Execute write.
In Go, env builds streams, benv data sets, and tenv tables.
In SQL, ${name} is a Go variable. Commands start with %:
`

// indexTopics are the topics that list others.
const indexTopics = "commands sql go functions connectors settings"

func (s *Session) help(_ context.Context, c call) error {
	topic := c.text("TOPIC")
	if topic == "" {
		s.show(render.Help(overview()))
		return nil
	}
	if text := s.helpOn(topic); text != "" {
		s.show(render.Help(text))
		return nil
	}
	if advice, ok := dialect.Function(topic, nil); ok {
		s.show(render.Help("Flink SQL has no " + strings.ToUpper(topic) + "; " + advice))
		return nil
	}
	return diag.Errorf(c.operands["TOPIC"], diag.UnknownName, "no help on %q", topic).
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

// overview fits a terminal of 24 lines.
func overview() string {
	var text strings.Builder
	text.WriteString(introduction)
	purpose := ""
	for _, c := range commands() {
		if c.purpose != purpose {
			purpose = c.purpose
			fmt.Fprintf(&text, "\n  %-15s", purpose)
		}
		text.WriteString(" " + c.name)
	}
	text.WriteString("\n\n%help NAME explains a command, a SQL word, a function, a setting or a Go name.\n")
	text.WriteString("These list them: %help " + strings.ReplaceAll(indexTopics, " ", ", ") + ".\n")
	return text.String()
}

const aboutX = "X is a query, the name of a table, a 'path' or a Go expression."

func listCommands() string {
	var text strings.Builder
	for _, c := range commands() {
		summary, _, _ := strings.Cut(strings.TrimSuffix(c.doc, "."), ". ")
		fmt.Fprintf(&text, "%s\n  %s.\n", c.usage(), summary)
	}
	return text.String() + "\n" + aboutX + "\n"
}

func commandPage(c commandSpec) string {
	doc := c.doc
	if c.takesCode() {
		doc += "\n\n" + aboutX
	}
	return fmt.Sprintf("%s\n  %s\n\nExample:\n  %s\n", strings.Join(c.usages(), "\n"), doc, strings.ReplaceAll(c.example, "\n", "\n  "))
}

func (s *Session) topicNames() []string {
	names := slices.Concat(strings.Fields(indexTopics), sqlPages.names(), goPages.names())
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
	case "commands":
		return listCommands(), true
	case "functions":
		return listNames(functionNames(topics)), true
	case "connectors", "settings":
		return listTopics(topics, func(t table.Topic) bool { return t.Kind+"s" == name }), true
	}
	var pages []string
	for _, c := range commands() {
		if c.name == name || strings.TrimLeft(c.name, "%") == name {
			pages = append(pages, commandPage(c))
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
