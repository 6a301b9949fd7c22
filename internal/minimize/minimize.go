// Package minimize finds bounded minima and roots. It sees an objective, never a model.
package minimize
