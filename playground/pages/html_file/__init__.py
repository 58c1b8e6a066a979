"""A session as one HTML file, which shows the live page's own markup and needs no server."""
