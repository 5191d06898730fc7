package parsed

import (
	"os"
	"syscall"
	"time"
)

// changeTime tells of a change even if the time of modification was set back, as cp -p does.
func changeTime(info os.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}
