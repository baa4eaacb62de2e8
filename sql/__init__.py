"""The method, as Jinja templates of SQL."""
