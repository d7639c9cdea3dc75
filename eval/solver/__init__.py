"""Training and evaluation of the math word problem solver."""
