"""Where listings are: metres, neighbours, areas and the region that a map covers."""
