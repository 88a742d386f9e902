"""Statistical NLU on a pretrained text encoder: inference only. `entendre.tagging` fits its models."""
