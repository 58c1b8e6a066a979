"""Ways to get tools into a session: by import, or from a worked example."""
