package interp

import (
	"cmp"
	"context"
	"strconv"
	"sync"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/render/dashboard"
)

// webUI holds the session's one dashboard.
type webUI struct {
	mu      sync.Mutex
	running *dashboard.Dashboard // or nil
}

// start returns the dashboard that is running, on whichever port, or else a new one.
func (u *webUI) start(port int, jobs func() []dashboard.Entry) (_ *dashboard.Dashboard, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.running == nil {
		u.running, err = dashboard.StartFor(port, jobs)
	}
	return u.running, err
}

func (u *webUI) stop() (wasRunning bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.running == nil {
		return false
	}
	u.running.Close()
	u.running = nil
	return true
}

func (s *Session) serveDashboard(_ context.Context, c call) error {
	switch {
	case !c.has("stop"):
		port, err := strconv.ParseUint(cmp.Or(c.text("PORT"), "0"), 10, 16)
		if err != nil {
			return c.misused(c.operands["PORT"], "%q is no port", c.text("PORT"))
		}
		return s.startDashboard(c, int(port))
	case s.ui.stop():
		s.show(render.Note("the dashboard has stopped; its jobs go on"))
	default:
		s.show(render.Note("no dashboard is running"))
	}
	return nil
}

func (s *Session) startDashboard(c call, port int) error {
	ui, err := s.ui.start(port, s.jobs.forDashboard)
	switch {
	case err != nil:
		return diag.At(c.whole, diag.IO, err)
	case port != 0 && port != ui.Port():
		return diag.Errorf(c.operands["PORT"], diag.Invalid, "the dashboard is already on port %d", ui.Port()).Hintf("end it first, with %%ui stop")
	}
	s.show(render.Value(ui.URL())) // a Note would be wrapped, which breaks a link
	s.show(render.Note("whoever has this address can see and cancel the jobs; %ui stop ends the dashboard"))
	return nil
}

func (l *jobList) forDashboard() (entries []dashboard.Entry) {
	for _, e := range l.all() {
		entries = append(entries, dashboard.Entry{ID: e.id, Name: e.name, Job: e.job})
	}
	return entries
}
