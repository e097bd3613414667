"""The statistical methods, each whole in its own folder. Symbols are those of docs/methods.md."""
