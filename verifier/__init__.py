"""Cocredo: an exact checker for claims about pooled and imprecise beliefs."""
