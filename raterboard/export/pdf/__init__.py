"""PDF documents, typeset offline by Typst."""
