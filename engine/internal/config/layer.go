package config

import "maps"

// Layer returns a configuration that has c's values and parameters, also those
// set later, wherever it has none of its own.
func (c *Config) Layer() *Config {
	layer := New()
	layer.below = c
	return layer
}

// chosen returns copies of the values and the parameters that were set.
func (c *Config) chosen() (values, params map[string]string) {
	values, params = map[string]string{}, map[string]string{}
	if c.below != nil {
		values, params = c.below.chosen()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.Copy(values, c.values)
	maps.Copy(params, c.params)
	return values, params
}

// Chosen returns the keys that were set, with their values.
func (c *Config) Chosen() map[string]string {
	values, _ := c.chosen()
	return values
}
