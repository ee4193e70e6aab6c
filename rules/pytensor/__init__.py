"""The symbolic tensors of PyTensor."""
