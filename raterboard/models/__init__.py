"""Array mathematics with no labels. Symbols are those of docs/methods.md."""
