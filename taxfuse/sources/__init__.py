"""Readers that turn a survey or a donor into a `Population`."""
