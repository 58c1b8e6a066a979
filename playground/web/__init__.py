"""What every page shares: responses, security headers, stored values and template filters."""
