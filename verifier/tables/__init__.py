"""Readers of tables of opinions. They know the layouts; what an event means is settled once the worlds are known."""
