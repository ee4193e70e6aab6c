"""One run from end to end: the files, their analysis, and which findings are reported."""
