"""From a construction as written to the functions that find and apply it, per direction."""
