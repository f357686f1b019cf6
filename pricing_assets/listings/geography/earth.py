"""The earth as a sphere, for map cells and rough distances. `nearby` has the exact ones."""

import math

RADIUS_M = 6_371_008.8
METRES_PER_DEGREE = math.radians(RADIUS_M)
