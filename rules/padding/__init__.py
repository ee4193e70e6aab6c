"""What padded positions hold, and where they reach valid ones. Imported only for a function that declares padding.

A model names its effect with `padding="module.function"`, which is looked up in this folder.
"""
