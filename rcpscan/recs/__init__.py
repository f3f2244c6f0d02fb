"""Leak-free offline evaluation of recommenders. No command for logs imports this package."""

from rcpscan.recs.api import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
