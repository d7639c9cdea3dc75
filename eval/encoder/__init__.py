"""Trains and measures the encoder reader."""
