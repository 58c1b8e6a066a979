"""Taps: base URLs of ours that each forward to one upstream, and record."""
