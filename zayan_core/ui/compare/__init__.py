"""The Compare page: its form, and its views of one table and of several."""
