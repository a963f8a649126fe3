"""The pool: copies of the survey's households, with tax detail drawn onto them."""
