"""Expectations, and repeated trials that measure how often a lane meets them."""
