"""The record: runs, their exchanges, and the views of a reply that are built from its bytes."""
