"""Stored files, on disk or in S3. None outlives the row that names it, whatever is killed when."""
