"""Training GMM-HMMs with tied triphones and speaker adaptation (Laurent and Lamel, section 5)."""
