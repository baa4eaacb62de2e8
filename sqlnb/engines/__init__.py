"""How each engine is reached, and how it writes SQL. It knows nothing of naive Bayes."""
