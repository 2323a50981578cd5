"""Parameter estimators, the two kinds of unary, and the model file."""
