"""Run, Stop, Retry and the list of runs."""
