package flow

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/flinksql"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/udf"
	"github.com/runnel/runnel/engine/internal/worker"
	"github.com/runnel/runnel/internal/diag"
)

// packFunctions completes the shipment of a script that calls Go functions. Its
// jar goes to the JobManager if it can, as a gateway only reads one from a file.
func (e *Env) packFunctions(packed shipment, statements flink.Statements, script *flinksql.Script) (shipment, error) {
	cluster, first := e.Cluster(), script.Functions[0]
	viaGateway := script.IsQuery || cluster.JobManager == ""
	if viaGateway && cluster.JarFolder == "" && !flink.IsLoopback(cluster.Gateway) {
		return packed, diag.Errorf(first.Span, diag.Unsupported, "%s is a Go function, and the gateway at %s cannot read its jar from this machine", first.Name, cluster.Gateway).
			Hintf("SET '%s' to a folder that both see, or INSERT the rows into a table through the JobManager", config.JarFolderKey)
	}
	files, declarations, err := e.functionFiles(script.Functions, &packed)
	if err != nil {
		return packed, diag.At(first.Span, diag.Unsupported, err)
	}
	if !viaGateway {
		statements.Setup = append(declarations, statements.Setup...)
		packed.program = statements.Program(files)
		return packed, nil
	}
	path, err := writeJar(cluster.JarFolder, flink.Program{Files: files}, !flink.IsLoopback(cluster.Gateway))
	if err != nil {
		return packed, diag.Errorf(first.Span, diag.IO, "cannot write the jar of %s: %w", first.Name, err).Hintf("check '%s'", config.JarFolderKey)
	}
	for i := range declarations {
		declarations[i] += " USING JAR " + syntax.QuoteString(flink.URI(path))
	}
	statements.Setup = append(declarations, statements.Setup...)
	packed.statements, packed.discard = &statements, func() { os.RemoveAll(filepath.Dir(path)) }
	ofWorker := packed.explain
	packed.explain = func(trace string) error {
		if strings.Contains(trace, filepath.Base(path)) && strings.Contains(trace, "FileNotFoundException") {
			return diag.Errorf(first.Span, diag.IO, "%s is a Go function, and the gateway cannot read its jar in %s", first.Name, filepath.Dir(filepath.Dir(path))).
				Hintf("SET '%s' to a folder that both see under one path", config.JarFolderKey)
		}
		return ofWorker(trace)
	}
	return packed, nil
}

// functionFiles returns the entries of a jar, and the statements that declare its functions.
func (e *Env) functionFiles(functions []flinksql.Function, packed *shipment) (files map[string][]byte, declarations []string, err error) {
	files = map[string][]byte{}
	packer := e.newPacker()
	if err := packer.Add(functions[0].Span, e.Config.ForWorker()); err != nil {
		return nil, nil, err
	}
	for number, called := range functions {
		f := udf.Function{Name: called.Name, Go: called.Go, Params: called.Params, Result: called.Result, Span: called.Span}
		if called.Aggregate {
			f.Go = udf.Aggregator(called.Go)
		}
		if err := packer.Add(f.Span, f); err != nil {
			return nil, nil, err
		}
		declarations = append(declarations, f.Declare(number, files))
	}
	ofWorker, places, err := e.workerFiles(packer)
	maps.Copy(files, ofWorker)
	packed.explain = func(trace string) error { return worker.Explain(trace, places) }
	return files, declarations, err
}

// writeJar puts a jar where the gateway's user can read it, but nobody can find it.
func writeJar(folder string, p flink.Program, compress bool) (path string, err error) {
	jar, err := p.Jar(compress)
	if err == nil {
		folder, err = os.MkdirTemp(folder, "runnel-jar-")
	}
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, fmt.Sprint(flink.NewID(), ".jar"))
	if err = cmp.Or(os.WriteFile(path, jar, 0o644), os.Chmod(path, 0o644), os.Chmod(folder, 0o711)); err != nil {
		os.RemoveAll(folder)
	}
	return path, err
}

// serveFunctions is a worker's part: it was given the settings, and then the functions.
func (a assignment) serveFunctions() error {
	settings := config.New()
	settings.Adopt(a.Values[0].(map[string]string))
	var functions []udf.Function
	for _, f := range a.Values[1:] {
		functions = append(functions, f.(udf.Function))
	}
	return udf.Serve(a.conn, functions, settings.Settings().Zone)
}
