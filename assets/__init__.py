"""Dagster assets and checks, each a few lines around a function of the library."""
