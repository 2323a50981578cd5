"""Across photographs: agreement between readings, and change between visits."""
