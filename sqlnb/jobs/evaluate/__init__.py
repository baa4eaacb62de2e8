"""How good a model is: metrics, cross-validation and the report."""
