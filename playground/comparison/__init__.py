"""Who agrees with whom: the lanes of a run, or two runs, side by side."""
