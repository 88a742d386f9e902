"""Training: the front door in `train`, and one trainer for each kind of acoustic model."""
