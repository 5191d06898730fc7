// Package version tells which runnel a program is.
package version

import "runtime/debug"

// Unknown is the version of a program built without git, or by "go run".
const Unknown = "(devel)"

// Current returns the version of the running program.
func Current() string {
	build, _ := debug.ReadBuildInfo()
	return Of(build)
}

// Of returns what the go command has recorded: the release's tag, or else a
// version made of the commit's time and hash, with +dirty if files had changed.
func Of(build *debug.BuildInfo) string {
	if build == nil || build.Main.Version == "" {
		return Unknown
	}
	return build.Main.Version
}
