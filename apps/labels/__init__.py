"""Teachers' labels as training data, and the weights that were tuned on them."""
