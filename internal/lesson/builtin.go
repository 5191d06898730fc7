package lesson

import (
	"embed"
	"io/fs"
	"path"
)

//go:embed builtin/*.md
var builtin embed.FS

// Builtin returns runnel's own lessons, in order.
func Builtin() ([]*Lesson, error) {
	files, err := fs.Glob(builtin, "builtin/*.md")
	if err != nil {
		return nil, err
	}
	lessons := make([]*Lesson, len(files))
	for i, file := range files {
		text, err := builtin.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if lessons[i], err = Parse(path.Base(file), string(text)); err != nil {
			return nil, err
		}
		lessons[i].Number = i + 1
	}
	return lessons, nil
}
