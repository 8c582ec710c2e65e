"""The labelling study on the page: `annotator` and `cards` are what annotators see."""
