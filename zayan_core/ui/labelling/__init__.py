"""The labelling study on the page: `owner` and `results` for its owner, the rest for annotators."""
