"""How each engine is reached and spelled. It knows nothing of naive Bayes."""
