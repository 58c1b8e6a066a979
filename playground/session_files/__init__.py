"""A session as one document. Exports, imports, snapshots and forks all copy through it."""
