"""Where in town prices are high: the variogram, its fit, and the kriged map."""
