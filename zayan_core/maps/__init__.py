"""Predictions as a GIS takes them: GeoTIFF maps and GeoJSON points."""
