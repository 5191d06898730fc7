package filesystem

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// nullNames are what Flink, Hive and DuckDB call the partition of NULL.
var nullNames = []string{defaultPartition, "__HIVE_DEFAULT_PARTITION__", "NULL", ""}

type partitionFolder struct{ key, value string }

// partitionFolders lists the folders such as day=7 between root and a file.
func partitionFolders(root, path string) (folders []partitionFolder) {
	below, ok := strings.CutPrefix(filepath.Clean(path), root)
	for folder := range strings.SplitSeq(filepath.Dir(below), string(filepath.Separator)) {
		if key, value, has := strings.Cut(folder, "="); ok && has && key != "" {
			folders = append(folders, partitionFolder{unescape(key), unescape(value)})
		}
	}
	return folders
}

// root returns the part of the path that all of its files share: up to the first
// wildcard, if it has one.
func (l location) root() string {
	path := filepath.Clean(l.path)
	if at := strings.IndexAny(path, "*?["); at >= 0 {
		folder, _ := filepath.Split(path[:at])
		return folder
	}
	return strings.TrimPrefix(strings.TrimSuffix(path, string(filepath.Separator))+string(filepath.Separator), "."+string(filepath.Separator))
}

// folderKeys returns the keys of the folders below the table's path, and their values.
func (s *sampler) folderKeys() (keys []string, values map[string][]string) {
	root, values := s.root(), map[string][]string{}
	for _, f := range s.sampled {
		for _, folder := range partitionFolders(root, f.path) {
			if values[folder.key] == nil {
				keys = append(keys, folder.key)
			}
			values[folder.key] = append(values[folder.key], folder.value)
		}
	}
	return keys, values
}

// guessPartitions adds a column for each key of the folders. Where the files hold a
// column of that name too, theirs counts.
func (s *sampler) guessPartitions(held []types.Field, values map[string][]string, prefs *field.Preferences) error {
	p := partitioning{columns: held, guessed: true}
	for c := range held {
		p.held = append(p.held, c)
	}
	for _, key := range prefs.FolderKeys {
		if slices.Contains(types.NamesOf(held), key) {
			continue
		}
		t, chosen := prefs.ClaimType(key)
		if !chosen {
			t = guessKeyType(values[key])
		}
		p.keys, p.columns = append(p.keys, len(p.columns)), append(slices.Clip(p.columns), types.Field{Name: key, Type: t})
	}
	s.partitions = p
	for _, f := range s.sampled {
		if _, err := p.values(s.location, f.path); err != nil {
			return diag.At(s.site, diag.Data, err)
		}
	}
	return nil
}

// guessKeyType takes a type only if it would spell each value just as its folder does.
func guessKeyType(values []string) types.Type {
	values = slices.DeleteFunc(slices.Compact(values), func(value string) bool { return slices.Contains(nullNames, value) })
	all := func(respell func(string) string) bool {
		return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool { return respell(value) != value })
	}
	switch {
	case all(func(s string) string { n, _ := strconv.ParseInt(s, 10, 64); return strconv.FormatInt(n, 10) }):
		return types.BigInt
	case all(func(s string) string { day, _ := time.Parse(time.DateOnly, s); return day.Format(time.DateOnly) }):
		return types.Date
	case all(func(s string) string { return strconv.FormatBool(s == "true") }):
		return types.Boolean
	}
	return types.String
}
