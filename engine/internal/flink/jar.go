package flink

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
)

//go:generate sh java/build.sh classes

// classes is what java/ compiles to. It is committed, so that building runnel needs no JDK.
//
//go:embed classes
var classes embed.FS

// Program is a job in the form of a jar, which holds all classes of java/.
type Program struct {
	// EntryClass has the main method, which must start exactly one job, and not wait for it.
	EntryClass string
	// Files are the jar's other entries, by path.
	Files map[string][]byte
	// Config holds settings of Flink. The main method finds them in its environment.
	Config map[string]string
}

// Jar assembles the program. To compress it pays only if it leaves the machine.
func (p Program) Jar(compress bool) ([]byte, error) {
	files := map[string][]byte{"META-INF/MANIFEST.MF": []byte("Manifest-Version: 1.0\r\n\r\n")}
	compiled, _ := fs.Glob(classes, "classes/runnel/*.class")
	for _, path := range compiled {
		files[path[len("classes/"):]], _ = classes.ReadFile(path)
	}
	maps.Copy(files, p.Files)

	var jar bytes.Buffer
	level := flate.NoCompression
	if compress {
		level = flate.BestSpeed
	}
	archive := zip.NewWriter(&jar)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, level) })
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.Create(path)
		if err == nil {
			_, err = entry.Write(files[path])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return jar.Bytes(), err
}

// Statements are a job in Flink SQL.
type Statements struct {
	Config map[string]string
	// Setup defines tables and functions, and Main starts the job.
	Setup []string
	Main  string
}

// Program returns one that runs the statements, with more files in its jar.
func (s Statements) Program(files map[string][]byte) Program {
	p := Program{EntryClass: "runnel.Statements", Files: map[string][]byte{}, Config: s.Config}
	maps.Copy(p.Files, files)
	for i, statement := range append(slices.Clip(s.Setup), s.Main) {
		p.Files[fmt.Sprintf("statements/%d.sql", i)] = []byte(statement)
	}
	return p
}
