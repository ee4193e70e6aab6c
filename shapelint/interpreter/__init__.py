"""An abstract interpreter for Python. It knows arrays as values, and leaves what libraries do to them to the rules."""
