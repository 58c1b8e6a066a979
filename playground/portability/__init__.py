"""What each target would do to each tool, and which tool a provider's error is about."""
