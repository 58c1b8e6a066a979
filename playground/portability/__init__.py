"""What each target makes of each tool, what would fix it, and which tool a provider's error is about."""
