"""The grid of what each target does to each tool."""
