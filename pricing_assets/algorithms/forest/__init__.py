"""A random forest classifier that splits on information gain, over binned features."""
