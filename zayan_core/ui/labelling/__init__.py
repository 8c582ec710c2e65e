"""The labelling study on the page: `annotator`, `cards` and `sheet` are what annotators see."""
