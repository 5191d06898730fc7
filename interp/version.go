package interp

import "runtime/debug"

// Version returns that of the module that the program was built from.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
