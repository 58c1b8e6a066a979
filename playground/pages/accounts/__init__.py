"""Signing in, and managing users."""
