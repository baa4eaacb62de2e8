"""sqlnb as a scikit-learn classifier."""

from sqlnb.core.errors import needs

try:
    from sqlnb.sklearn.classifier import NaiveBayesClassifier
    from sqlnb.sklearn.errors import Refusal
except ImportError as error:
    package = str(error.name).partition(".")[0]
    raise needs("scikit-learn" if package == "sklearn" else package, "sklearn", "sqlnb.sklearn") from error

__all__ = ["NaiveBayesClassifier", "Refusal"]
