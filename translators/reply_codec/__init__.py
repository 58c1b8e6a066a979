"""What every dialect's reply reader is built on: frames' JSON in, events and a reply out."""
