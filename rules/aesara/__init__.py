"""Aesara, from which PyTensor was forked."""
