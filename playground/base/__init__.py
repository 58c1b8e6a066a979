"""What every layer may use: signals, database threads, limits, settings readers and small helpers."""
