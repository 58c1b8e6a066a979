"""Traffic that was captured elsewhere, stored as a session so that it opens in the same debugger."""
