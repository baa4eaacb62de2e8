"""Naive Bayes as SQL. It builds statements from the templates in sql/, and runs none."""
