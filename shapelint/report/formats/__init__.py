"""One renderer for each output format. Each turns a Report into text, and nothing more."""
