"""The strokes network, which times one key struck again and again."""
