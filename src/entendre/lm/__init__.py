"""N-gram language models: estimate, mix, prune, read, write and query."""

from entendre.lm.kneser_ney import estimate
from entendre.lm.mixing import fit_weights, likeliest_words, mix
from entendre.lm.model import NgramModel, Perplexity, load_lm

__all__ = ["NgramModel", "Perplexity", "estimate", "fit_weights", "likeliest_words", "load_lm", "mix"]
