"""Price bins, and the forest that predicts a listing's bin."""
