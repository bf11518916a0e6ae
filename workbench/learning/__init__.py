"""What `fcg learn` does for each kind of corpus, and its reports."""
