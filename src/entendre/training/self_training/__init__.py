"""Self-training (Laurent and Lamel): a model transcribes raw audio under a language model, and learns from that."""

from entendre.training.self_training.loop import self_train
from entendre.training.self_training.options import SelfTrainingOptions
from entendre.training.self_training.outcome import Outcome, Round
from entendre.training.self_training.raw import read_raw
from entendre.training.self_training.teacher import check_teacher

__all__ = ["Outcome", "Round", "SelfTrainingOptions", "check_teacher", "read_raw", "self_train"]
