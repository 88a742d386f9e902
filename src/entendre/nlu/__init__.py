"""From the encoder output to commands: components, value normalisation, verification and dialogue state."""
