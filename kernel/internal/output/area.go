// Package output turns what a session shows and prints into Jupyter's outputs.
package output

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/kernel/internal/wire"
)

// plainWidth is the width of the plain form of an output.
const plainWidth = 120

// helpWidth keeps help from being broken a second time, in the middle of words, by a narrow notebook.
const helpWidth = 80

// Publish broadcasts a message that a request has caused. It must not wait.
type Publish func(request *wire.Message, kind string, content wire.Object)

// Area is the space below the cell that ran last. It implements interp.Display,
// and is safe for concurrent use.
type Area struct {
	publish Publish

	mu      sync.Mutex
	request *wire.Message
	count   int // the cell's number
	outputs int // how many messages have added to the area
	printed printedText
	// result is not nil while outputs are held back, and takes the last result.
	result *wire.Object
}

// NewArea returns an area that belongs to no cell yet.
func NewArea(publish Publish) *Area {
	a := &Area{publish: publish}
	a.printed.drained.L = &a.mu
	return a
}

// Open moves on to another cell. What jobs print later goes there too.
func (a *Area) Open(request *wire.Message, count int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.flush()
	a.request, a.count, a.outputs = request, count, 0
}

// Silently calls run and shows nothing meanwhile. It returns the data of the
// last result that it held back, which is empty if there was none.
func (a *Area) Silently(run func()) wire.Object {
	result := wire.Object{}
	a.holdBack(&result)
	defer a.holdBack(nil)
	run()
	return result
}

func (a *Area) holdBack(result *wire.Object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.flush()
	a.result = result
}

func (a *Area) isSilent() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.result != nil
}

// send publishes a message after the text that was printed before it. The
// caller holds mu.
func (a *Area) send(kind string, content wire.Object) {
	if a.flush(); a.result == nil {
		a.publish(a.request, kind, content)
	}
}

// add sends a new output. The caller holds mu.
func (a *Area) add(kind string, content wire.Object) {
	if a.send(kind, content); a.result == nil {
		a.outputs++
	}
}

func contentOf(output render.Output) wire.Object {
	style := render.Style{Width: plainWidth}
	if _, isHelp := output.(render.Help); isHelp {
		style.Width = helpWidth
	}
	data := wire.Object{"text/plain": strings.TrimSuffix(output.Text(style), "\n")}
	if html, ok := render.HTML(output); ok {
		data["text/html"] = html
	}
	return wire.Object{"data": data, "metadata": wire.Object{}}
}

// Show implements interp.Display.
func (a *Area) Show(output render.Output) {
	content := contentOf(output)
	a.mu.Lock()
	defer a.mu.Unlock()
	switch output.(type) {
	case render.Problem, render.Note, render.Posed, render.Footer:
		a.add("display_data", content)
	default:
		a.addResult(content)
	}
}

func (a *Area) addResult(content wire.Object) {
	if a.result != nil {
		*a.result = content["data"].(wire.Object)
	}
	content["execution_count"] = a.count
	a.add("execute_result", content)
}

// Fail shows the error that ended the cell.
func (a *Area) Fail(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.add("error", Failure(err))
}

// Failure describes an error as the protocol does.
func Failure(err error) wire.Object {
	name, value := "error", render.Safe(render.Redact(err.Error()))
	if errors.Is(err, context.Canceled) {
		name, value = "interrupted", "the cell was interrupted"
	} else if mistake, ok := errors.AsType[*diag.Error](err); ok {
		name = string(mistake.Code)
	}
	text := render.Problem{Err: err}.Text(render.Style{Width: plainWidth, Color: true})
	return wire.Object{"ename": name, "evalue": value, "traceback": strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
}

// slot is an output that is drawn again in its place.
type slot struct {
	area *Area
	id   string // empty until it is first drawn
}

func (s *slot) draw(output render.Output) {
	content := contentOf(output)
	s.area.mu.Lock()
	defer s.area.mu.Unlock()
	if s.id != "" {
		s.update(content)
		return
	}
	s.id = rand.Text()
	content["transient"] = wire.Object{"display_id": s.id}
	s.area.add("display_data", content)
}

func (s *slot) update(content wire.Object) {
	content["transient"] = wire.Object{"display_id": s.id}
	s.area.send("update_display_data", content)
}

// clearIfAlone removes the slot, if it can: the protocol removes only all of a
// cell's outputs at once. The caller holds mu.
func (s *slot) clearIfAlone(untilNext bool) bool {
	if s.area.flush(); s.area.outputs != 1 || s.area.result != nil {
		return false
	}
	s.area.send("clear_output", wire.Object{"wait": untilNext})
	s.area.outputs = 0
	return true
}

// erase removes the slot, or else leaves it blank.
func (s *slot) erase() {
	s.area.mu.Lock()
	defer s.area.mu.Unlock()
	if s.id != "" && !s.clearIfAlone(false) {
		s.update(contentOf(render.Value("")))
	}
}

// settle draws the slot for the last time. Where it can, it also replaces it
// with a result, which a console that ignores updates will show.
func (s *slot) settle(output render.Output) {
	if s.id == "" {
		s.area.Show(output)
		return
	}
	s.draw(output)
	content := contentOf(output)
	s.area.mu.Lock()
	defer s.area.mu.Unlock()
	if s.clearIfAlone(true) {
		s.area.addResult(content)
	}
}
