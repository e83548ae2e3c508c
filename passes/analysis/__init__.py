"""Analyses and editing tools that several passes share."""
