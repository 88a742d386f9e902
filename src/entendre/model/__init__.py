"""A loaded model, its directory format, sessions and streaming."""
