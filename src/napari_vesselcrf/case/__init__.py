"""Everything about one photograph: the case, its file and its measures."""
