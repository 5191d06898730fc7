package json

// Declarations returns the options under which a declared table may read what a
// guessed one does, plainest first. Only reading both can tell whether it does.
func (*Format) Declarations() []map[string]string {
	return []map[string]string{{}, {"json.timestamp-format.standard": "ISO-8601"}}
}
