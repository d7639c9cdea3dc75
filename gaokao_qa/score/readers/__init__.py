"""Readers: models that revise an answer from the evidence that its method found."""
