"""A recording becomes a Performance; two of those become an Assessment."""
