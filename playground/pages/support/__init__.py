"""What all pages use: responses, guards, panels, security headers and template filters."""
