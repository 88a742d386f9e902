"""The BiLSTM-CNN-CRF of Ma and Hovy (2016), with one more output for the intent."""

import torch
from torch import Tensor, nn

from entendre.domain.tagger import UNKNOWN, TaggerSettings

_WORD_SIZE, _CHARACTER_SIZE, _FILTERS, _HIDDEN = 96, 32, 96, 128
_DROPOUT = 0.4
_VOTE = 4  # lets the bag of words learn faster than the rest
_UNKNOWN_VOTE = 0.5  # nats
_FORBIDDEN = -1e4


class TaggerNetwork(nn.Module):
    """The sentences of a batch all have one length, so nothing is padded or masked."""

    forbidden: Tensor

    def __init__(self, settings: TaggerSettings) -> None:
        super().__init__()
        tags = torch.arange(2 * len(settings.slots) + 1)
        intents = 1 + len(settings.intents)
        self.words = nn.Embedding(UNKNOWN + 1 + len(settings.words), _WORD_SIZE)
        nn.init.normal_(self.words.weight, std=0.1)
        self.characters = nn.Embedding(UNKNOWN + 1 + len(settings.characters), _CHARACTER_SIZE, padding_idx=0)
        self.trigrams = nn.Linear(3 * _CHARACTER_SIZE, _FILTERS)
        self.dropout = nn.Dropout(_DROPOUT)
        self.lstm = nn.LSTM(_WORD_SIZE + _FILTERS, _HIDDEN, batch_first=True, bidirectional=True)
        self.tags = nn.Linear(2 * _HIDDEN, len(tags))
        self.sentence_tags = nn.Linear(2 * _HIDDEN, len(tags), bias=False)  # which slots suit the whole sentence
        self.intents = nn.Linear(2 * _HIDDEN, intents)
        # An unknown word's vote is fixed and small: it may be a new slot value as well as a sign of unrelated text.
        self.votes = nn.Embedding(self.words.num_embeddings, intents, padding_idx=UNKNOWN)
        nn.init.zeros_(self.votes.weight)
        self.votes.weight.data[UNKNOWN, 0] = _UNKNOWN_VOTE / _VOTE
        self.prior = nn.Parameter(torch.zeros(intents))
        self.transitions = nn.Parameter(torch.zeros(len(tags), len(tags)))
        continues, before = (tags > 0) & (tags % 2 == 0), tags[:, None]
        self.register_buffer("forbidden", _FORBIDDEN * (continues & (before != tags) & (before != tags - 1)))

    def forward(self, words: Tensor, spellings: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Tag scores (batch, words, tags), intent probabilities (batch, intents) and transitions (from, to)."""
        emissions, in_context = self.read(words, spellings)
        by_words = self.count(words)
        # The bag alone rejects: the LSTM would learn to tell invented unrelated text by its spelling and word order.
        unrelated = by_words[:, :1].exp()
        shares = (by_words[:, 1:] + in_context[:, 1:]).softmax(dim=-1)
        intents = torch.cat([unrelated, (1 - unrelated) * shares], dim=-1)
        return emissions, intents, self.moves()

    def read(self, words: Tensor, spellings: Tensor) -> tuple[Tensor, Tensor]:
        """The LSTM's tag scores and intent log probabilities."""
        letters = nn.functional.pad(self.characters(spellings), (0, 0, 1, 0))
        windows = torch.cat([letters[:, :, :-2], letters[:, :, 1:-1], letters[:, :, 2:]], dim=-1)
        shapes = self.trigrams(windows).max(dim=2).values.tanh()
        states = self.lstm(self.dropout(torch.cat([self.words(words), shapes], dim=-1)))[0]
        sentence = self.dropout(states.max(dim=1).values)
        emissions = self.tags(self.dropout(states)) + self.sentence_tags(sentence)[:, None]
        return emissions, self.intents(sentence).log_softmax(dim=-1)

    def count(self, words: Tensor) -> Tensor:
        """Intent log probabilities from the bag of words, which needs far fewer examples than the LSTM."""
        return (_VOTE * (self.votes(words).sum(dim=1) + self.prior)).log_softmax(dim=-1)

    def moves(self) -> Tensor:
        return self.transitions + self.forbidden


def crf_loss(emissions: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    """Minus the log probability of each sentence's `tags`. A sentence starts as if after tag 0."""
    emissions = emissions.log_softmax(dim=-1)  # a shift for each word, which cancels out and keeps `exp` in range
    previous = nn.functional.pad(tags[:, :-1], (1, 0))
    loss = -(emissions.gather(2, tags[..., None])[..., 0] + transitions[previous, tags]).sum(dim=1)
    moves = transitions.exp()
    reach = moves[0]
    for likelihoods in emissions.exp().unbind(dim=1):
        forward = reach * likelihoods
        total = forward.sum(dim=-1, keepdim=True)
        loss = loss + total[:, 0].log()
        reach = forward / total @ moves
    return loss
