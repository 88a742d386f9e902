"""Measuring a model on labelled audio, clean and in noise; and tuning its search on such audio."""

from entendre.evaluate.evaluation import Evaluation, evaluate
from entendre.evaluate.tuning import tune_model

__all__ = ["Evaluation", "evaluate", "tune_model"]
