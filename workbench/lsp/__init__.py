"""The language server. Only `server` and `requests` know pygls; the rest works on offsets."""
