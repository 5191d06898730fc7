package main

import (
	"go/types"
	"slices"
	"strings"
)

const module = "github.com/runnel/runnel"

var engine = []string{"engine", "engine/stream", "engine/dataset", "engine/table"}

// standard lists the standard packages that cells may use. Of two with one
// name, the first is preferred.
var standard = strings.Fields(`
	bufio bytes cmp compress/gzip container/heap container/list container/ring context
	crypto/hmac crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512
	encoding encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/hex encoding/json encoding/xml
	errors fmt hash hash/crc32 hash/fnv hash/maphash html io io/fs io/ioutil iter log maps
	math math/big math/bits math/cmplx math/rand math/rand/v2 crypto/rand
	net net/http net/netip net/url os os/exec path path/filepath reflect regexp runtime
	slices sort strconv strings sync sync/atomic text/tabwriter text/template time
	unicode unicode/utf16 unicode/utf8`)

// fromRuntime lists what is offered of package runtime. The rest would tell of
// the interpreter, not of the cell.
var fromRuntime = strings.Fields(`
	Error GC GOARCH GOMAXPROCS GOOS Goexit Gosched KeepAlive MemStats NumCPU NumGoroutine ReadMemStats Version`)

// exported returns the objects of pkg that cells may use, sorted by name.
func exported(pkg *types.Package) (objects []types.Object) {
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if obj.Exported() && (pkg.Path() != "runtime" || slices.Contains(fromRuntime, name)) {
			objects = append(objects, obj)
		}
	}
	return objects
}

// variesBySystem reports whether obj is a constant whose value must come from
// the running program.
func variesBySystem(obj types.Object) bool {
	switch obj.Pkg().Path() + "." + obj.Name() {
	case "os.DevNull", "os.PathSeparator", "os.PathListSeparator",
		"path/filepath.Separator", "path/filepath.ListSeparator", "runtime.GOOS", "runtime.GOARCH":
		return true
	}
	return obj.Pkg().Path() == "os" && strings.HasPrefix(obj.Name(), "O_")
}

func isGeneric(obj types.Object) bool {
	t, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList })
	if _, isVar := obj.(*types.Var); !ok || isVar {
		return false
	}
	if instance, ok := t.(interface{ TypeArgs() *types.TypeList }); ok && instance.TypeArgs().Len() > 0 {
		return false
	}
	return t.TypeParams().Len() > 0
}

// fileName returns the name of the files that describe a package.
func fileName(path string) string {
	return strings.ReplaceAll(strings.TrimPrefix(path, module+"/"), "/", ".") + ".txt"
}
