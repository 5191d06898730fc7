package diag

// Report is an Error as a program outside runnel sees it.
type Report struct {
	// Source names the file, the cell or the text in which the mistake is, and is empty
	// if it has no place. Line and Column count from 1; Column is 0 if it is unknown.
	Source       string
	Line, Column int
	// Code is the kind of mistake: "syntax", "unknown-name", "type", "invalid",
	// "unsupported", "data", "io", "panic" or "internal".
	Code string
	// Message is the cause, and Hint the next step if there is an obvious one.
	Message, Hint string

	err *Error
}

func (r *Report) Error() string {
	if r.err == nil {
		return r.Message
	}
	return r.err.Error()
}

// Unwrap lets errors.Is find what has caused the mistake.
func (r *Report) Unwrap() error {
	if r.err == nil {
		return nil
	}
	return r.err
}

// As lets errors.As find a Report wherever there is an Error.
func (e *Error) As(target any) bool {
	found, ok := target.(**Report)
	if !ok {
		return false
	}
	r := &Report{Code: string(e.Code), Message: e.Message, Hint: e.Hint, err: e}
	if e.Span.Known() {
		r.Source = e.Span.Source.Name
		if r.Line, r.Column = e.Span.Position(); e.Span.Source.Text == "" {
			r.Column = 0
		}
	}
	*found = r
	return true
}
