"""A naive Bayes classifier that lives in your database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sqlnb.core.errors import SqlnbError, SqlnbWarning
from sqlnb.core.version import __version__

if TYPE_CHECKING:
    from sqlnb.api import (
        compare,
        cross_validate,
        drop,
        fill,
        import_model,
        load,
        merge,
        models,
        report,
        train,
    )
    from sqlnb.jobs.evaluate.comparison import Comparison
    from sqlnb.jobs.evaluate.result import Evaluation
    from sqlnb.jobs.fill.result import Filled
    from sqlnb.jobs.predict.one import Prediction
    from sqlnb.jobs.predict.result import Result
    from sqlnb.model import Model

__all__ = [
    "Comparison",
    "Evaluation",
    "Filled",
    "Model",
    "Prediction",
    "Result",
    "SqlnbError",
    "SqlnbWarning",
    "__version__",
    "compare",
    "cross_validate",
    "drop",
    "fill",
    "import_model",
    "load",
    "merge",
    "models",
    "report",
    "train",
]

_HOMES = {
    "Comparison": "jobs.evaluate.comparison",
    "Evaluation": "jobs.evaluate.result",
    "Filled": "jobs.fill.result",
    "Model": "model",
    "Prediction": "jobs.predict.one",
    "Result": "jobs.predict.result",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `sqlnb --help` starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'sqlnb' has no attribute {name!r}")
    return getattr(import_module(f"sqlnb.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
