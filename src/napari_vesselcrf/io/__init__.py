"""Photographs, masks, tables and cases on disk."""
