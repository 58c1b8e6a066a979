"""Everything that answers a request: views, forms, consumers and view models, by subject."""
