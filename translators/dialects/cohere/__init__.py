"""Cohere Chat v2."""
