package render

// Posed says that an exercise has been set.
type Posed struct{ Note }

// Passed says that an answer has solved the exercise.
type Passed struct{ Prose }
