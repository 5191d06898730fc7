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

// AgreesWith reports whether a job would get the same from c as from other, apart from its mode.
func (c *Config) AgreesWith(other *Config) bool {
	own, others := c.Values(), other.Values()
	others[ModeKey] = own[ModeKey]
	return maps.Equal(own, others) && maps.Equal(c.Params(), other.Params())
}

// UseUp takes a key's value from the layer that gave it.
func (c *Config) UseUp(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, own := c.values[key]; own || c.below == nil {
		c.values[key] = ""
	} else {
		c.below.UseUp(key)
	}
}
