package filesystem

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
)

// comparedBytes is the most text that is read twice to find a strict declaration.
const comparedBytes = 1 << 30

// Proposal is a declaration that reads the same rows as a guessed table.
type Proposal struct {
	// Path is as the user wrote it.
	Path          string
	Columns       []types.Field
	PartitionKeys []string
	Format        string
	// Options holds the format's own.
	Options map[string]string
	// Unproven is set if Format is Auto only because a strict one was not tried.
	Unproven bool
	// Disorder has an entry for each timestamp column.
	Disorder []Disorder
}

// Propose declares a source that Infer returned, and reports false for any other.
// It takes one of Flink's formats only if reading the files both ways shows that
// the rows are the same.
func Propose(ctx context.Context, guessed connector.Source) (p Proposal, ok bool, err error) {
	s, ok := guessed.(*source)
	if !ok || s.origin == nil {
		return p, false, nil
	}
	p = Proposal{Path: s.origin.Name, Columns: s.partitions.columns}
	if p.Disorder, err = s.measureDisorder(ctx); err != nil {
		return p, true, err
	}
	bytes := s.Traits().Bytes
	if p.Unproven = bytes == 0 || bytes > comparedBytes && s.parquet == nil; !p.Unproven {
		for _, c := range s.partitions.keys {
			p.PartitionKeys = append(p.PartitionKeys, p.Columns[c].Name)
		}
		p.Format = s.origin.format
		for _, p.Options = range s.declarations() {
			if same, err := s.readsAs(ctx, p); same || err != nil {
				return p, true, err
			}
		}
	}
	p.Format, p.PartitionKeys, p.Options = Auto, nil, map[string]string{}
	for _, option := range s.origin.Options {
		p.Options[Auto+"."+option.Key] = option.Value
	}
	if s.origin.asked != "" {
		p.Options[Auto+".format"] = s.origin.asked
	}
	return p, true, nil
}

// origin is what a guessed table was made from.
type origin struct {
	connector.Table
	// asked is the format that the user named, if any.
	asked, format string
}

func (s *source) declarations() []map[string]string {
	candidates := []map[string]string{{}}
	if text, ok := s.input.(interface{ Declarations() []map[string]string }); ok {
		candidates = text.Declarations()
	}
	if s.origin.format == "xlsx" {
		return nil
	}
	files, _ := s.files() // they have just been read
	for _, f := range files {
		for _, folder := range partitionFolders(s.root(), f.path) {
			for _, options := range candidates {
				if folder.value != defaultPartition && slices.Contains(nullNames, folder.value) {
					options["partition.default-name"] = folder.value
				}
			}
		}
	}
	return candidates
}

// readsAs reports whether a declared table gives the rows that s does.
func (s *source) readsAs(ctx context.Context, p Proposal) (bool, error) {
	t := connector.Table{Columns: p.Columns, PartitionKeys: p.PartitionKeys, Zone: s.origin.Zone}
	options := map[string]string{"path": p.Path, "format": p.Format}
	maps.Copy(options, p.Options)
	for key, value := range options {
		t.Options = append(t.Options, connector.Option{Key: key, Value: value})
	}
	declared, err := Factory().NewSource(t)
	if err != nil {
		return false, nil // it only rules this declaration out
	}
	// Parquet's own columns are read alike either way.
	columns := s.partitions.keys
	if s.parquet == nil {
		columns = slices.Concat(s.partitions.held, columns)
	}
	next, stop := iter.Pull2(declared.(*source).batches(ctx, columns))
	defer stop()
	theirs, at := &batch.Batch{}, 0
	for ours, err := range s.batches(ctx, columns) {
		if err != nil {
			return false, err
		}
		for i := range ours.Size {
			if at++; at >= theirs.Size {
				read, err, ok := next()
				if !ok || err != nil {
					return false, ctx.Err()
				}
				theirs, at = read.Batch, 0
			}
			if batch.CompareRows(ours.Columns, i, theirs.Columns, at) != 0 {
				return false, nil
			}
		}
	}
	_, _, more := next()
	return !more && at+1 >= theirs.Size, nil
}
