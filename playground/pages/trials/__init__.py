"""Expectations, repeats and runs of cases: their forms, and how their results are shown."""
