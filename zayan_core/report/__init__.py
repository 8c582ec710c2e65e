"""One HTML file that tells all about a run, and opens without a network."""
