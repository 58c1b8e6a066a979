"""What every dialect's SDK snippet is built on: a request made ready to be written as code."""
