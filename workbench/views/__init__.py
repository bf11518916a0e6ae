"""Results, constituents, meanings and structures as text, for the terminal and the pages."""
