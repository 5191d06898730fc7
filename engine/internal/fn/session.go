package fn

import "github.com/runnel/runnel/engine/internal/types"

// CurrentDatabaseName is the name of the function that CurrentDatabase returns.
const CurrentDatabaseName = "CURRENT_DATABASE"

// CurrentDatabase returns the entry of CURRENT_DATABASE() while a database is in use.
func CurrentDatabase(database string) *Scalar {
	return function(CurrentDatabaseName+"()", "Gives the name of the database that USE chose.", Example{"CURRENT_DATABASE()", "default_database"},
		takes().gives(types.String).by(func(r *row) { r.setText(database) }))
}
