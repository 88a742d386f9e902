"""Error rates and accuracies, with intervals."""

from entendre.scoring.comparison import Difference, compare
from entendre.scoring.conventions import CONVENTIONS, Conventions, build_conventions
from entendre.scoring.edits import error_rate
from entendre.scoring.intervals import bootstrap
from entendre.scoring.scores import Measure, Scores, score
from entendre.scoring.table import print_comparison, print_groups, print_scores
from entendre.scoring.utterance import UtteranceScore

__all__ = [
    "CONVENTIONS",
    "Conventions",
    "Difference",
    "Measure",
    "Scores",
    "UtteranceScore",
    "bootstrap",
    "build_conventions",
    "compare",
    "error_rate",
    "print_comparison",
    "print_groups",
    "print_scores",
    "score",
]
