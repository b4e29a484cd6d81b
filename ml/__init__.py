"""Seeing, hearing and judging. Imports no Django or Celery."""
