"""CTC networks: a small head on a pretrained encoder, or the DeepSpeech 2 of Caubrière et al. from scratch."""
