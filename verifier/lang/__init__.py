"""From text to a resolved program: grammar, parser, names and the library."""
