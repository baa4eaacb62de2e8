"""Cross-validation without a stored model."""

from typing import Any, Unpack

from sqlnb.api import TrainKeywords, split_keywords
from sqlnb.evaluation import validation
from sqlnb.evaluation.result import Evaluation
from sqlnb.place import Place


def cross_validate(db: Any = None, *, folds: int = 5, **keywords: Unpack[TrainKeywords]) -> Evaluation:
    """Score each row with a model of the other folds' rows. The keywords are `train`'s. Nothing is written."""
    db, rows, options = split_keywords(db, keywords)
    return validation.cross_validate(Place.of(db), rows, options, folds)
