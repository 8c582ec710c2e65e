"""From a file to arrays: reading, column roles, preprocessing and splits. No torch."""
