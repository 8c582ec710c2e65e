"""Everything that is stored between runs of the app, and all the SQL. No torch."""
