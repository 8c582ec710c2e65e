"""Where a model can be trusted: how new rows stand to its training rows. No torch."""
