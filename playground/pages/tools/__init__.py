"""The list of tools, the form that edits one, and export."""
