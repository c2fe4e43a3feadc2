"""Certificates: their format, the search for them, and the derivation that checks them."""
