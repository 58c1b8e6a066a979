"""The forms for an expectation and for a repeat."""
